# Precompiled headers halve a first build, but keep ccache from sharing objects between checkouts.
if(HALFTURN_DEVELOPER)
  set(first_build OFF)
else()
  set(first_build ON)
endif()
option(HALFTURN_PRECOMPILE "Precompile the headers of Eigen, {fmt} and GoogleTest" ${first_build})
if(NOT HALFTURN_PRECOMPILE)
  return()
endif()

set(common_headers <Eigen/Core> <fmt/format.h> <algorithm> <coroutine> <functional> <map> <memory> <optional>
  <span> <unordered_map>)
target_precompile_headers(halfturn_core PRIVATE ${common_headers})

if(HALFTURN_DEVELOPER)
  target_precompile_headers(test_support PRIVATE ${common_headers} <filesystem> <gmock/gmock.h> <gtest/gtest.h>)
  get_directory_property(test_targets DIRECTORY tests BUILDSYSTEM_TARGETS)
  list(FILTER test_targets INCLUDE REGEX "_tests$")
  foreach(target IN LISTS test_targets)
    target_precompile_headers(${target} REUSE_FROM test_support)
  endforeach()
endif()
