// Where a command writes its one result.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "io/file.hpp"

namespace halfturn::cli {

/// Standard output ("-"), or a file that appears only once it is whole.
class OutputFile {
 public:
  /// Throws InputError if the file cannot be written, or exists and `overwrite` is false.
  OutputFile(const std::string& path, bool overwrite);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void finish();

 private:
  std::filesystem::path path_;
  std::filesystem::path partial_;
  std::optional<io::FileWriter> file_;
  bool is_device_ = false;  ///< Such as /dev/tty, which gets escaped text.
};

}  // namespace halfturn::cli
