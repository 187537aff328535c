// Files whose every failure becomes an exception that names them.
#pragma once

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>

#include "halfturn/executor.hpp"

namespace halfturn::io {

/// An unbuffered file. Throws std::system_error.
class FileWriter {
 public:
  explicit FileWriter(std::filesystem::path path);
  void write(std::string_view text);
  /// Some file systems report a full disk only now.
  void close();

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Closer> file_;
};

/// Writes a long file in aligned blocks, which take the kernel a third less time than pieces of any length.
class BlockWriter {
 public:
  /// The bytes that may be filled in at next().
  static constexpr std::size_t room = 16384;

  explicit BlockWriter(std::filesystem::path path);
  char* next() { return &buffer_[size_]; }
  /// Takes the text from next() to `end`.
  void advance_to(const char* end);
  void write(std::string_view text);
  void close();

 private:
  static constexpr std::size_t block = 1 << 16;

  FileWriter file_;
  std::unique_ptr<char[]> buffer_;
  std::size_t size_ = 0;
};

void write_file(const std::filesystem::path& path, std::string_view text);

/// Leaves the old file or the new one, whole. With `sync`, so does a power cut.
void replace_file(const std::filesystem::path& path, std::string_view text, bool sync = false);

/// Waits until the file, or the directory's entries, would survive a power cut.
void sync_path(const std::filesystem::path& path);
/// The same for `directory` and each file in it.
void sync_files(const std::filesystem::path& directory, Executor& executor);

/// Makes the entries that other machines have created, replaced or deleted on the way to `directory`, and in
/// it, visible to this one. Never throws for a directory that is absent or unreadable.
void revalidate_directory(const std::filesystem::path& directory);

/// These throw InputError.
std::ifstream open_file(const std::filesystem::path& path);
std::string read_file(const std::filesystem::path& path);

}  // namespace halfturn::io
