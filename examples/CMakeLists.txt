# A project of its own, which builds two of the examples against an installed Halfturn.
cmake_minimum_required(VERSION 3.16)
project(halfturn_examples LANGUAGES CXX)

find_package(halfturn REQUIRED)

foreach(name density regression)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE halfturn::halfturn)
endforeach()
