# The program, the shared library, and the CMake package that installs them.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_library(halfturn_cli OBJECT ${program_sources})
target_link_libraries(halfturn_cli PUBLIC halfturn_core PRIVATE CLI11::CLI11)
add_executable(halfturn src/mpi/absent.cpp)
target_link_libraries(halfturn PRIVATE halfturn_cli halfturn_startup)

# The two programs differ in one object.
if(HALFTURN_MPI)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Only MPI's C interface is used")
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_executable(halfturn_mpi src/mpi/team.cpp)
  set_target_properties(halfturn_mpi PROPERTIES OUTPUT_NAME halfturn RUNTIME_OUTPUT_DIRECTORY mpi)
  target_link_libraries(halfturn_mpi PRIVATE halfturn_cli halfturn_startup MPI::MPI_CXX)
endif()

add_library(halfturn_shared SHARED $<TARGET_OBJECTS:halfturn_startup>)
add_library(halfturn::halfturn ALIAS halfturn_shared)
set_target_properties(halfturn_shared PROPERTIES OUTPUT_NAME halfturn EXPORT_NAME halfturn
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(halfturn_shared INTERFACE cxx_std_20)
target_include_directories(halfturn_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(halfturn_shared PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,halfturn_core>)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Loading libstdc++ would be a large part of a small fit. The C library stays shared, for dlopen.
  target_link_options(halfturn PRIVATE -static-libstdc++ -static-libgcc)

  # Only names declared in the public headers leave the library, so that its copies of Eigen, fmt and
  # nlohmann-json, built for this processor, never meet a user's.
  set(exports ${PROJECT_BINARY_DIR}/exports.map)
  file(GLOB public_headers CONFIGURE_DEPENDS include/halfturn/*.hpp)
  add_custom_command(OUTPUT ${exports}
    COMMAND ${CMAKE_COMMAND} "-DHEADERS=${public_headers}" -DOUTPUT=${exports} -P ${CMAKE_CURRENT_LIST_DIR}/exports.cmake
    DEPENDS ${public_headers} ${CMAKE_CURRENT_LIST_DIR}/exports.cmake VERBATIM)
  target_sources(halfturn_shared PRIVATE ${exports})
  set_target_properties(halfturn_shared PROPERTIES LINK_DEPENDS ${exports})
  target_link_options(halfturn_shared PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/halfturn)
write_basic_package_version_file(halfturn-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS halfturn)
install(TARGETS halfturn_shared EXPORT halfturn)
install(DIRECTORY include/halfturn TYPE INCLUDE)
install(EXPORT halfturn NAMESPACE halfturn:: FILE halfturn-config.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/halfturn-config-version.cmake DESTINATION ${package_folder})
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME halfturn-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${HALFTURN_ARCH})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Exact draws from Bayesian posteriors")
set(CPACK_PACKAGE_CONTACT "The Halfturn maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded only to read a compressed table, so dpkg-shlibdeps does not find them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "zlib1g, libarchive13t64 | libarchive13")
include(CPack)
