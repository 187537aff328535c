// Matches a call that fails with the right words.
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "halfturn/error.hpp"

namespace halfturn::testing {

template <class Error = InputError>
auto throws(const std::string& words) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(words));
}

/// The InputError's message, or a text that says there was none.
template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

/// Matches a text that has all of the parts.
template <class... Parts>
auto mentions(const Parts&... parts) {
  return ::testing::AllOf(::testing::HasSubstr(parts)...);
}

}  // namespace halfturn::testing
