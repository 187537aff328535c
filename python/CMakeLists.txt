# The extension module. A developer build leaves an importable package in this folder of the build tree.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(halfturn_python NB_SUPPRESS_WARNINGS NOMINSIZE ${binding_sources})
target_link_libraries(halfturn_python PRIVATE halfturn_core)
set_target_properties(halfturn_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/halfturn)
if(NOT APPLE)
  # Other extensions in the process bring their own Eigen and {fmt}, built with other flags.
  target_link_options(halfturn_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

Python_add_library(halfturn_python_processor MODULE WITH_SOABI processor/module.cpp)
target_link_libraries(halfturn_python_processor PRIVATE halfturn_private)
set_target_properties(halfturn_python_processor PROPERTIES
  OUTPUT_NAME _processor LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/halfturn)
add_dependencies(halfturn_python halfturn_python_processor)

if(SKBUILD)
  install(TARGETS halfturn_python halfturn_python_processor LIBRARY DESTINATION halfturn COMPONENT python)
else()
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} halfturn/*.py)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/halfturn)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
  endforeach()
endif()
