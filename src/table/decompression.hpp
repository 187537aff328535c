// Decompresses the source of a table.
#pragma once

#include "halfturn/executor.hpp"
#include "table/formats.hpp"
#include "table/source.hpp"

namespace halfturn {

/// The decompressed bytes, or the only file of an archive. `file_size`, the size of the outermost file, sets
/// the limit on the result's size. Throws InputError.
TableSource decompress_source(TableSource& source, Compression compression, std::size_t file_size,
                              Executor& executor);

}  // namespace halfturn
