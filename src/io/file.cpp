// Opens, reads and writes files.
#include "io/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iterator>
#include <system_error>
#include <vector>

#include "halfturn/error.hpp"
#include "io/descriptor.hpp"

namespace halfturn::io {

FileWriter::FileWriter(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "wb")) {
  if (!file_ || std::setvbuf(file_.get(), nullptr, _IONBF, 0) != 0) fail();
}

void FileWriter::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) fail();
}

void FileWriter::close() {
  if (std::fclose(file_.release()) != 0) fail();
}

void FileWriter::fail() const {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), fmt::format("Cannot write '{}'", path_.string()));
}

BlockWriter::BlockWriter(std::filesystem::path path)
    : file_(std::move(path)), buffer_(std::make_unique_for_overwrite<char[]>(block + room)) {}

void BlockWriter::advance_to(const char* end) {
  size_ = end - buffer_.get();
  if (size_ < block) return;
  file_.write({buffer_.get(), block});
  size_ -= block;
  std::copy_n(&buffer_[block], size_, buffer_.get());
}

void BlockWriter::write(std::string_view text) {
  while (!text.empty()) {
    const std::size_t taken = text.copy(next(), block - size_);
    text.remove_prefix(taken);
    advance_to(next() + taken);
  }
}

void BlockWriter::close() {
  file_.write({buffer_.get(), size_});
  file_.close();
}

void write_file(const std::filesystem::path& path, std::string_view text) {
  FileWriter file(path);
  file.write(text);
  file.close();
}

void replace_file(const std::filesystem::path& path, std::string_view text, bool sync) {
  const std::filesystem::path partial = path.parent_path() / ("." + path.filename().string() + ".partial");
  try {
    write_file(partial, text);
    if (sync) sync_path(partial);
    std::filesystem::rename(partial, path);
  } catch (const std::system_error&) {
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    throw;
  }
  if (sync) sync_path(path.parent_path());
}

void sync_path(const std::filesystem::path& path) { Descriptor(path, Descriptor::Access::read).sync(); }

void sync_files(const std::filesystem::path& directory, Executor& executor) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  executor.for_each(files.size(), [&](std::size_t index) { sync_path(files[index]); });
  sync_path(directory);
}

// An NFS client caches lookups, failed ones too, until it notices that their directory's mtime has changed.
// Opening the directory makes it fetch that attribute. See "Data and metadata coherence" in nfs(5).
void revalidate_directory(const std::filesystem::path& directory) {
  std::error_code unreadable;
  std::filesystem::path prefix;
  for (const std::filesystem::path& component : std::filesystem::absolute(directory, unreadable)) {
    prefix /= component;
    const int descriptor = ::open(prefix.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) ::close(descriptor);
  }
}

std::ifstream open_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  // A folder opens without complaint, and fails only when read.
  if (file) file.peek();
  if (!file) {
    const std::string reason = std::generic_category().message(errno);
    throw InputError(fmt::format("Cannot read '{}': {}. Check the path.", path.string(), reason));
  }
  return file;
}

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file = open_file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace halfturn::io
