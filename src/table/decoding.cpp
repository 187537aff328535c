// Decompression, the check of the format, and conversion with iconv.
#include "table/decoding.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <memory>

#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "table/decompression.hpp"
#include "table/formats.hpp"

namespace halfturn {
namespace {

/// As in a zip archive of a .tar.gz file. The limit ends the recursion of a file that contains itself.
constexpr int max_compression_layers = 3;
constexpr std::size_t block_size = std::size_t{1} << 16;

std::string read_signature(const TableSource& source) {
  std::string head(std::min(source.size(), signature_size), '\0');
  source.copy(0, head.size(), head.data());
  return head;
}

/// Python and R spell some names with other punctuation than iconv: latin-1, utf_16.
std::string remove_punctuation(const std::string& encoding) {
  std::string name = lower_case(encoding);
  std::erase_if(name, [](char character) { return character == '-' || character == '_'; });
  return name;
}

bool is_utf8_name(const std::string& encoding) {
  const std::string name = remove_punctuation(encoding);
  return name.empty() || name == "utf8" || name == "utf8sig" || name == "utf8bom";
}

std::shared_ptr<void> open_converter(const std::string& encoding) {
  for (const std::string& name : {encoding, remove_punctuation(encoding)}) {
    iconv_t converter = iconv_open("UTF-8", name.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) != -1) return {converter, iconv_close};
  }
  throw InputError(
      fmt::format("The encoding {} is unknown. Give --encoding a name from 'iconv --list', such as "
                  "WINDOWS-1252 or UTF-16.",
                  quote(encoding)));
}

TableSource convert_to_utf8(const TableSource& source, const std::string& encoding, Executor& executor) {
  const std::shared_ptr<void> converter = open_converter(encoding);
  TableSource output = TableSource::make_buffer(source.title());
  std::string input(block_size, '\0');
  std::string converted(block_size, '\0');
  // A null `next` flushes a character that the converter holds in case a combining mark follows.
  const auto convert = [&](char** next, std::size_t* remaining) {
    char* end = converted.data();
    std::size_t capacity = converted.size();
    const bool is_invalid =
        iconv(converter.get(), next, remaining, &end, &capacity) == SIZE_MAX && errno == EILSEQ;
    output.append({converted.data(), end});
    return !is_invalid;
  };
  for (std::size_t offset = 0; offset < source.size();) {
    executor.check_interrupt();
    std::size_t remaining = std::min(block_size, source.size() - offset);
    source.copy(offset, remaining, input.data());
    char* next = input.data();
    const bool is_valid = convert(&next, &remaining);
    offset += next - input.data();
    if (is_valid && next != input.data()) continue;
    throw InputError(
        fmt::format("{} is not valid {} at byte {}. Give --encoding the encoding that it was saved in.",
                    source.title(), quote(encoding), offset + 1));
  }
  convert(nullptr, nullptr);
  return output;
}

}  // namespace

TableSource decode_source(TableSource source, const std::string& encoding, Executor& executor) {
  const std::size_t file_size = source.size();
  std::string head = read_signature(source);
  for (int layer = 0; detect_compression(head) != Compression::none; ++layer) {
    if (layer == max_compression_layers)
      throw InputError(
          fmt::format("{} is compressed more than {} times. Decompress it first.", source.title(), layer));
    source = decompress_source(source, detect_compression(head), file_size, executor);
    head = read_signature(source);
  }
  std::string problem = describe_unsupported_format(head);
  if (problem.empty() && !is_utf8_name(encoding)) {
    source = convert_to_utf8(source, encoding, executor);
    head = read_signature(source);
  }
  if (problem.empty()) problem = describe_non_utf8(head);
  if (!problem.empty()) throw InputError(source.title() + " " + problem);
  return source;
}

}  // namespace halfturn
