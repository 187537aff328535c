// Turns the bytes of a file into UTF-8 text.
#pragma once

#include <string>

#include "halfturn/executor.hpp"
#include "table/source.hpp"

namespace halfturn {

/// Decompresses the source, and converts it from `encoding` unless that is empty. Throws InputError, with the
/// name of the format, for a file that is not text.
TableSource decode_source(TableSource source, const std::string& encoding, Executor& executor);

}  // namespace halfturn
