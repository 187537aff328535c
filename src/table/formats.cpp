// The signatures of compressed, binary and structured formats.
#include "table/formats.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace halfturn {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view whitespace = " \t\r\n";

struct Format {
  std::string_view signature;
  std::string_view name;
  std::string_view python_reader;  ///< A function that returns a data frame; empty if there is none.
  std::string_view r_reader;
};

// A signature that could start a column name includes the binary byte that follows it.
constexpr Format formats[] = {
    {"PAR1\x15", "a Parquet file", "pandas.read_parquet", "arrow::read_parquet"},
    {"ARROW1\0"sv, "a Feather (Arrow IPC) file", "pandas.read_feather", "arrow::read_feather"},
    {"FEA1\0"sv, "a Feather file", "pandas.read_feather", "arrow::read_feather"},
    {"\xFF\xFF\xFF\xFF", "an Arrow IPC stream", "polars.read_ipc_stream", "arrow::read_ipc_stream"},
    {"Obj\x01", "an Avro file", "polars.read_avro", ""},
    {"<stata_dta>", "a Stata file", "pandas.read_stata", "haven::read_dta"},
    {"$FL2@(#)", "an SPSS file", "pandas.read_spss", "haven::read_sav"},
    {"$FL3@(#)", "an SPSS file", "pandas.read_spss", "haven::read_sav"},
    {"\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81"sv, "a SAS file", "pandas.read_sas", "haven::read_sas"},
    {"HEADER RECORD*******LIB", "a SAS transport file", "pandas.read_sas", "haven::read_xpt"},
    {"X\n\0\0\0"sv, "an RDS file", "", "readRDS"},
    {"A\n2\n", "an RDS file", "", "readRDS"},
    {"A\n3\n", "an RDS file", "", "readRDS"},
    {"RDX2\n", "an RData file", "", "load"},
    {"RDX3\n", "an RData file", "", "load"},
    {"RDA2\n", "an RData file", "", "load"},
    {"RDA3\n", "an RData file", "", "load"},
    {"SQLite format 3\0"sv, "an SQLite database", "pandas.read_sql", "DBI::dbReadTable"},
    {"\x89HDF\r\n", "an HDF5 file", "pandas.read_hdf", ""},
    {"MATLAB 5.0 MAT-file", "a MATLAB file", "", ""},
    {"MATLAB 7.3 MAT-file", "a MATLAB file", "", ""},
    {"\x93NUMPY", "a NumPy array", "", ""},
    {"\x80\x02", "a Python pickle", "pandas.read_pickle", ""},
    {"\x80\x03", "a Python pickle", "pandas.read_pickle", ""},
    {"\x80\x04", "a Python pickle", "pandas.read_pickle", ""},
    {"\x80\x05", "a Python pickle", "pandas.read_pickle", ""},
    {"7z\xBC\xAF\x27\x1C", "a 7-Zip archive", "", ""},
    {"Rar!\x1A\x07", "a RAR archive", "", ""},
    {"\x04\x22\x4D\x18", "an LZ4 file", "", ""},
    {"%PDF-", "a PDF document", "", ""},
    {"{\\rtf", "an RTF document", "", ""},
    {"<?xml", "an XML document", "pandas.read_xml", ""},
    {"<!DOCTYPE html", "an HTML page", "", ""},
    {"<!doctype html", "an HTML page", "", ""},
    {"<html", "an HTML page", "", ""}};

std::string describe_format(const Format& format) {
  std::string message = fmt::format("is {}, but a table must be delimited text. Save it as CSV", format.name);
  if (!format.r_reader.empty()) message += fmt::format(" (in R, {}() and write.csv())", format.r_reader);
  if (!format.python_reader.empty())
    message +=
        fmt::format(", or in Python pass the data frame from {}() to halfturn.glm()", format.python_reader);
  return message + '.';
}

std::string_view skip_whitespace(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(whitespace)));
}

/// Before release 117, a file starts with its release, its byte order, and the bytes 1 and 0.
bool is_old_stata(std::string_view head) {
  return head.size() > 4 && head[0] >= 102 && head[0] <= 115 && head[1] >= 1 && head[1] <= 2 && head[2] == 1;
}

bool is_json(std::string_view text) {
  text = skip_whitespace(text);
  if (text.starts_with('[')) text = skip_whitespace(text.substr(1));
  return text.starts_with('{') && skip_whitespace(text.substr(1)).starts_with('"');
}

/// Whether every second byte from `offset` on is zero in the first few characters, and no other is.
bool has_alternating_zeros(std::string_view head, std::size_t offset) {
  constexpr std::size_t byte_count = 8;
  for (std::size_t index = 0; index < byte_count; ++index) {
    if (index >= head.size() || (head[index] == 0) != (index % 2 == offset)) return false;
  }
  return true;
}

}  // namespace

Compression detect_compression(std::string_view head) {
  constexpr std::size_t tar_signature_offset = 257;
  const auto has_at = [&](std::size_t offset, std::string_view signature) {
    return head.size() > offset && head.substr(offset).starts_with(signature);
  };
  if (head.starts_with("\x1F\x8B")) return Compression::gzip;
  // A zstd file may start with a skippable frame, as pzstd's do.
  if ((head.starts_with("BZh") && has_at(4, "1AY&SY")) || head.starts_with("\xFD\x37zXZ") ||
      head.starts_with("\x28\xB5\x2F\xFD") || has_at(1, "\x2A\x4D\x18"))
    return Compression::stream;
  const bool is_tar =
      has_at(tar_signature_offset, "ustar\0"sv) || has_at(tar_signature_offset, "ustar  \0"sv);
  return head.starts_with("PK\3\4") || is_tar ? Compression::archive : Compression::none;
}

std::string describe_workbook() {
  return describe_format(
      {"", "an Excel or OpenDocument workbook", "pandas.read_excel", "readxl::read_excel"});
}

std::string describe_unsupported_format(std::string_view head) {
  head = without_byte_order_mark(head);
  for (const Format& format : formats) {
    if (head.starts_with(format.signature)) return describe_format(format);
  }
  if (head.starts_with("\xD0\xCF\x11\xE0")) return describe_workbook();
  if (is_old_stata(head))
    return describe_format({"", "a Stata file", "pandas.read_stata", "haven::read_dta"});
  if (is_json(head)) return describe_format({"", "JSON", "pandas.read_json", "jsonlite::fromJSON"});
  return is_r_dump(head) ? describe_format({"", "an R dump", "", "source"}) : "";
}

std::string describe_non_utf8(std::string_view head) {
  const std::string_view encoding = head.starts_with("\xFF\xFE\0\0"sv) || head.starts_with("\0\0\xFE\xFF"sv)
                                        ? "UTF-32"
                                    : head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF") ? "UTF-16"
                                    : has_alternating_zeros(head, 1) ? "UTF-16LE"
                                    : has_alternating_zeros(head, 0) ? "UTF-16BE"
                                                                     : "";
  if (!encoding.empty()) return fmt::format("is {0} text, not UTF-8. Read it with --encoding {0}.", encoding);
  const std::size_t control_count =
      std::ranges::count_if(head, [](char byte) { return byte > 0 && byte < '\a'; });
  // One of those bytes may be the delimiter, as in Hive's files.
  const auto first = std::ranges::find_if(head, [](char byte) { return byte > 0 && byte < '\a'; });
  if (control_count < 4 || std::ranges::count(head, *first) == control_count) return "";
  return describe_format({"", "a binary file in an unknown format", "", ""});
}

bool is_r_dump(std::string_view head) {
  head = skip_whitespace(without_byte_order_mark(head));
  while (head.starts_with('#')) head = skip_whitespace(head.substr(std::min(head.size(), head.find('\n'))));
  const std::size_t arrow = head.find("<-");
  if (arrow == 0 || arrow == std::string_view::npos) return false;
  const std::string_view name = head.substr(0, head.find_last_not_of(' ', arrow - 1) + 1);
  const std::string_view line = head.substr(0, head.find('\n'));
  // A column name such as x<-1 is followed by a delimiter outside any call.
  return name.find_first_of(" \t\r\n,;{:") == std::string_view::npos &&
         line.find_first_of(",\t") >= line.find('(');
}

}  // namespace halfturn
