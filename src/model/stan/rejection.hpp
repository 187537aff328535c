// Tells a rejected point from an error. Stan rejects a point on std::domain_error, which `reject` throws too,
// and stops on any other exception. BridgeStan's interface reports both alike, so only the message remains.
#pragma once

#include <functional>
#include <string_view>

#include "model/shared_library.hpp"
#include "model/stan/syntax.hpp"

namespace halfturn::stan {

/// Whether a call that failed with this return code and message only rejected its point.
using IsRejection = std::function<bool(int code, std::string_view message)>;

/// For a program that stanli runs: a message must be that of a domain check, or of one of its `reject`s.
IsRejection classify_by_program(const Syntax& syntax);

/// The compiled engine's return code tells. Another library's `reject` may say anything, so only Stan's own
/// messages about sizes and indices are errors.
IsRejection classify_by_library(const SharedLibrary& library);

/// Stan's functions begin their messages with their name and a colon.
bool is_from_a_function(std::string_view message);

}  // namespace halfturn::stan
