// Data in CmdStan's dialect of JSON.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace halfturn::stan {

/// Puts quotes around NaN, Inf and Infinity, which CmdStan also reads without them. Empty text becomes {}.
std::string to_standard_json(std::string_view data);

/// Throws InputError, with the line and column, unless the text is a JSON object.
void validate_json(std::string_view data);

using Members = std::map<std::string_view, std::string_view>;

/// The text of each member of a valid object, by name, in one pass that reads no numbers.
Members members_of(std::string_view object);

/// Adds a last member to an object, without parsing what may be a large text. Throws InputError.
std::string with_member(std::string_view object, std::string_view member);

}  // namespace halfturn::stan
