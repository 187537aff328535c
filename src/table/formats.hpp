// Identifies a file's format from its first bytes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace halfturn {

/// The functions below need this many bytes of the file's start.
constexpr std::size_t signature_size = 512;

enum class Compression { none, gzip, stream, archive };

/// `stream` is bzip2, xz or zstd, and `archive` is zip or tar.
Compression detect_compression(std::string_view head);

/// For a file that is not delimited text, the rest of a sentence that names its format and the remedy, such
/// as "is a Parquet file. Convert it...". Otherwise empty.
std::string describe_unsupported_format(std::string_view head);

/// The same for a spreadsheet workbook.
std::string describe_workbook();

/// The same for text that has a UTF-16 or UTF-32 byte-order mark or byte pattern, or is binary.
std::string describe_non_utf8(std::string_view head);

/// Whether the text starts with an assignment, as the output of R's dump() does.
bool is_r_dump(std::string_view head);

}  // namespace halfturn
