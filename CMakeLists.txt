cmake_minimum_required(VERSION 4.4)
project(halfturn VERSION 0.1.0 LANGUAGES CXX)

# The arm64 check uses the distribution's cross compiler.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16 AND NOT CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "Halfturn requires GCC 16 or later, but ${CMAKE_CXX_COMPILER} is GCC "
    "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer compiler, and delete ${PROJECT_BINARY_DIR}.")
endif()

option(HALFTURN_PACKAGE "Build the program and the shared library, and install them" ON)
option(HALFTURN_DEVELOPER "Build the tests, examples and benchmarks too" OFF)
option(HALFTURN_MPI "Build the program with MPI too, as mpi/halfturn" OFF)
option(HALFTURN_FUZZ "Build the fuzzers, with Clang and the flags of the preset fuzz" OFF)
option(HALFTURN_PYTHON "Build the Python extension, for the interpreter Python_EXECUTABLE" OFF)
option(HALFTURN_PYPI_LIBRARIES "Take Eigen, {fmt} and nlohmann-json from that interpreter's packages" OFF)
set(HALFTURN_ARCH native CACHE STRING "The instruction set to build for (-march), such as x86-64-v3")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  unset(CMAKE_CXX_COMPILER_LAUNCHER CACHE)
endif()

find_package(Threads REQUIRED)
if(HALFTURN_PYPI_LIBRARIES)
  include(python/dependencies.cmake)
else()
  find_package(Eigen3 REQUIRED NO_MODULE)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json REQUIRED)
endif()
include(cmake/static_fmt.cmake)

# What every file that sees the private headers is compiled with.
add_library(halfturn_private INTERFACE)
target_include_directories(halfturn_private INTERFACE include src)
target_compile_definitions(halfturn_private INTERFACE HALFTURN_VERSION="${PROJECT_VERSION}")
target_compile_options(halfturn_private INTERFACE
  -march=${HALFTURN_ARCH} -fno-math-errno -Wall -Wextra -Wno-sign-compare -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
target_link_libraries(halfturn_private INTERFACE
  Eigen3::Eigen halfturn_fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|mpi|startup)/[^/]*$")
add_library(halfturn_core STATIC ${library_sources})
set_target_properties(halfturn_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(halfturn_core PRIVATE -fno-semantic-interposition)
target_link_libraries(halfturn_core PUBLIC halfturn_private)
include(cmake/stan_adapter.cmake)
# At -O2, GCC leaves loops of unknown length unvectorised.
set_source_files_properties(src/analysis/column.cpp src/analysis/mixing.cpp src/analysis/ranks.cpp
  src/predict/selection.cpp src/table/origin.cpp
  PROPERTIES COMPILE_OPTIONS -O3)
# A log-likelihood must round alike with and without its scores, so the compiler fuses nothing by itself.
set_source_files_properties(src/model/regression/family.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

# Nothing calls the processor check, so an archive would drop it: whatever is shipped links it as an object.
add_library(halfturn_startup OBJECT src/startup/processor_check.cpp)
set_target_properties(halfturn_startup PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(halfturn_startup PRIVATE halfturn_private)

if(HALFTURN_PACKAGE)
  find_package(CLI11 REQUIRED)
  include(cmake/package.cmake)
endif()

if(HALFTURN_PYTHON)
  add_subdirectory(python)
endif()

if(HALFTURN_DEVELOPER)
  enable_testing()
  add_subdirectory(tests)
  if(NOT CMAKE_CROSSCOMPILING)
    include(cmake/programs.cmake)
  endif()
endif()

if(HALFTURN_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/precompile.cmake)
