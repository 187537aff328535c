// Translates between an enumeration and the names that users type.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "halfturn/error.hpp"

namespace halfturn {

/// The enumerator whose position in `names` holds `name`. `what` says what was being named.
template <class Enum>
Enum parse_name(std::string_view name, std::span<const std::string_view> names, std::string_view what) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  std::string message = "There is no " + std::string(what) + " '" + std::string(name) + "'. Use one of";
  for (const std::string_view known : names) (message += known == names.front() ? ": " : ", ") += known;
  throw InputError(message + ".");
}

}  // namespace halfturn
