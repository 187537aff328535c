# Embeds the sources that the compiled engine builds with each Stan program.
set(adapter_variables model_header interface_source program_source)
set(adapter_files model.hpp interface.cpp program.cpp)
foreach(variable name IN ZIP_LISTS adapter_variables adapter_files)
  set(path ${PROJECT_SOURCE_DIR}/src/model/stan/adapter_${name}.in)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND adapter_definitions
    "const std::string_view halfturn::stan::adapter::${variable} = R\"embedded(${text})embedded\";\n")
endforeach()
file(CONFIGURE OUTPUT stan_adapter.cpp CONTENT "#include \"model/stan/adapter.hpp\"\n@adapter_definitions@" @ONLY)
target_sources(halfturn_core PRIVATE ${PROJECT_BINARY_DIR}/stan_adapter.cpp)
