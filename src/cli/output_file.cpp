// Writes beside the file, and renames at the end.
#include "cli/output_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <system_error>

#include "cli/terminal.hpp"
#include "io/text.hpp"

namespace halfturn::cli {

namespace fs = std::filesystem;

OutputFile::OutputFile(const std::string& path, bool overwrite) {
  if (path == "-") return;
  path_ = path;
  std::error_code unreadable;
  const fs::file_status status = fs::status(path_, unreadable);
  is_device_ = fs::is_character_file(status);
  if (fs::is_regular_file(status) && !overwrite) {
    throw InputError(
        fmt::format("'{}' already exists. Choose another --output, or replace it with --overwrite.", path));
  }
  try {
    if (fs::exists(status)) path_ = fs::is_regular_file(status) ? fs::canonical(path_) : path_;
    // A device or a pipe cannot be replaced, and is written as it is.
    if (!fs::exists(status) || fs::is_regular_file(status))
      partial_ = fmt::format("{}.{}.partial", path_.string(), ::getpid());
    defer_signals();
    file_.emplace(partial_.empty() ? path_ : partial_);
  } catch (const std::system_error& error) {
    throw InputError(
        fmt::format("Cannot write '{}': {}. Choose another --output.", path, error.code().message()));
  }
}

OutputFile::~OutputFile() {
  std::error_code gone;
  if (!partial_.empty()) fs::remove(partial_, gone);
}

void OutputFile::write(std::string_view text) {
  if (!file_) {
    print(stdout, text);
  } else if (is_device_) {
    file_->write(io::printable(text, true));
  } else {
    file_->write(text);
  }
}

void OutputFile::finish() {
  if (file_) file_->close();
  if (!partial_.empty()) fs::rename(partial_, path_);
}

}  // namespace halfturn::cli
