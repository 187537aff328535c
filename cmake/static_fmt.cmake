# Defines halfturn_fmt: {fmt} without its shared library, which would slow start-up and burden users.
if(fmt_VERSION_MAJOR EQUAL 9 OR HALFTURN_PYPI_LIBRARIES)
  # Neither Debian nor PyPI has libfmt.a, and header-only use would add seconds to each file's compilation.
  add_library(halfturn_fmt STATIC src/startup/fmt_definitions.cpp)
  set_target_properties(halfturn_fmt PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(halfturn_fmt SYSTEM PUBLIC
    $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  add_library(halfturn_fmt INTERFACE)
  target_link_libraries(halfturn_fmt INTERFACE fmt::fmt-header-only)
endif()
