// The bytes of a table, read in pieces by any number of threads.
#include "table/source.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "halfturn/error.hpp"
#include "table/records.hpp"

namespace halfturn {
namespace {

constexpr std::size_t longest_line = std::size_t{256} << 20;
constexpr std::size_t max_buffer_size = std::size_t{64} << 20;

int close_file(std::FILE* file) { return std::fclose(file); }

}  // namespace

TableSource TableSource::open(const std::string& path) {
  TableSource source;
  std::FILE* stream = stdin;
  source.title_ = path == "-" ? "Standard input" : "The file '" + path + "'";
  if (path != "-") {
    source.file_ = {std::fopen(path.c_str(), "rb"), close_file};
    stream = source.file_.get();
    struct stat status{};
    if (stream == nullptr || fstat(fileno(stream), &status) != 0) source.fail();
    source.size_ = status.st_size;
    if (S_ISREG(status.st_mode)) return source;
  }
  source.piped_ = std::make_unique<std::string>();
  std::array<char, 1 << 16> block;
  while (std::feof(stream) == 0) {
    source.piped_->append(block.data(), std::fread(block.data(), 1, block.size(), stream));
    if (std::ferror(stream) != 0) source.fail();
  }
  source.memory_ = *source.piped_;
  source.size_ = source.memory_.size();
  return source;
}

TableSource TableSource::view(std::string_view text) {
  TableSource source;
  source.memory_ = text;
  source.size_ = text.size();
  return source;
}

TableSource TableSource::make_buffer(std::string title) {
  TableSource source;
  source.title_ = std::move(title);
  source.piped_ = std::make_unique<std::string>();
  return source;
}

void TableSource::append(std::string_view bytes) {
  if (piped_ && size_ + bytes.size() > max_buffer_size) move_to_temporary_file();
  if (piped_) {
    memory_ = piped_->append(bytes);
  } else {
    write_to_file(bytes);
  }
  size_ += bytes.size();
}

int TableSource::rewind_descriptor() {
  if (!file_ || piped_) move_to_temporary_file();
  if (lseek(fileno(file_.get()), 0, SEEK_SET) != 0) fail();
  return fileno(file_.get());
}

void TableSource::move_to_temporary_file() {
  std::error_code error;
  const std::filesystem::path directory = std::filesystem::temp_directory_path(error);
  if (error) {
    errno = error.value();
    throw_write_error();
  }
  std::string path = directory / "halfturn-table-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) throw_write_error();
  unlink(path.c_str());
  file_ = {fdopen(descriptor, "r+b"), close_file};
  if (!file_) throw_write_error();
  write_to_file(memory_);
  memory_ = {};
  piped_.reset();
}

void TableSource::write_to_file(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fileno(file_.get()), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_write_error();
    if (count > 0) bytes.remove_prefix(count);
  }
}

void TableSource::throw_write_error() const {
  const std::string reason = std::generic_category().message(errno);
  throw InputError(title_ + " needs a temporary file for decoding, which cannot be written: " + reason +
                   ". Set TMPDIR to a directory with free space.");
}

std::size_t TableSource::after_line(std::size_t from) const {
  std::array<char, 1 << 16> block;
  for (std::size_t at = from; at < size_;) {
    if (at - from > longest_line) {
      throw InputError(title_ + " has a line of more than 256 MB. Check that it is a table in plain text.");
    }
    const std::size_t count = std::min({1024 + at - from, block.size(), size_ - at});
    copy(at, count, block.data());
    const std::size_t before =
        std::ranges::find_if(block.data(), block.data() + count, is_line_end) - block.data();
    if (before < count) return at + before + 1;
    at += count;
  }
  return size_;
}

void TableSource::read_lines(std::size_t begin, std::size_t through, std::string& text) const {
  const std::size_t count = std::max(begin, after_line(through)) - begin;
  text.reserve(count + 1 + text_padding);
  text.resize(count);
  if (count > 0) copy(begin, count, text.data());
  if (text.empty() || !is_line_end(text.back())) text += '\n';
}

// Reading, unlike mapping, keeps the file's pages out of the process's resident memory.
void TableSource::copy(std::size_t offset, std::size_t count, char* to) const {
  if (!file_ || piped_) {
    memory_.copy(to, count, offset);
    return;
  }
  for (std::size_t done = 0; done < count;) {
    const ssize_t got = pread(fileno(file_.get()), to + done, count - done, offset + done);
    if (got == 0) throw InputError(title_ + " shrank while it was read. Try again once it is written.");
    if (got < 0 && errno != EINTR) fail();
    if (got > 0) done += got;
  }
}

void TableSource::fail() const {
  const std::string reason = std::generic_category().message(errno);
  throw InputError(title_ + " cannot be read: " + reason + ". Check the path and its permissions.");
}

}  // namespace halfturn
