# Each folder of *_test.cpp files is one test program.
if(CMAKE_CROSSCOMPILING)
  # The packaged libraries are the host's, but Debian ships the source beside them.
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_compile_options(test_support PUBLIC -O1)
target_link_libraries(test_support PUBLIC halfturn_core GTest::gmock GTest::gtest)

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
foreach(source IN LISTS test_sources)
  get_filename_component(folder ${source} DIRECTORY)
  if(NOT TARGET ${folder}_tests)
    add_executable(${folder}_tests)
    target_link_libraries(${folder}_tests PRIVATE test_support GTest::gtest_main)
    add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
  endif()
  target_sources(${folder}_tests PRIVATE ${source})
endforeach()

add_executable(stan_points stan/points.cpp)
target_link_libraries(stan_points PRIVATE halfturn_core)
set_target_properties(stan_points PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# ./dev installs stanli beside the program.
set_tests_properties(stan PROPERTIES
  ENVIRONMENT HALFTURN_STANLI=${PROJECT_BINARY_DIR}/stanli/_bin/libstanli${CMAKE_SHARED_LIBRARY_SUFFIX})

# Only the preset fuzz builds these. Here they get the compile commands that clang-tidy needs.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(fuzz_sources PRIVATE halfturn_private)
