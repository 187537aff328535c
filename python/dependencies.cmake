# Defines the C++ libraries' targets from the headers among the wheel's PyPI build requirements.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

# pip gives each build's requirements a new folder. A copy at a fixed place spares a second build most work.
function(library_from_pypi target package headers) # [SUBFOLDER]
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c
      "from importlib.metadata import distribution; print(distribution('${package}').locate_file('${headers}'))"
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(COPY ${folder}/ DESTINATION ${PROJECT_BINARY_DIR}/libraries/${ARGN})
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${PROJECT_BINARY_DIR}/libraries)
endfunction()

library_from_pypi(Eigen3::Eigen cmeel-eigen cmeel.prefix/include/eigen3)
library_from_pypi(fmt::fmt cmeel-fmt cmeel.prefix/include/fmt fmt)
library_from_pypi(nlohmann_json::nlohmann_json nlohmann-json nlohmann_json/include)
