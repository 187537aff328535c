// The bytes of a table, read in pieces by any number of threads.
#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace halfturn {

class TableSource {
 public:
  /// A file, or standard input for "-". What cannot be read twice, such as a pipe, is held in memory.
  static TableSource open(const std::string& path);
  /// The text must outlive the source.
  static TableSource view(std::string_view text);

  /// An empty source to append() to. Above 64 MB it moves from memory to an unlinked temporary file.
  static TableSource make_buffer(std::string title);

  void append(std::string_view bytes);
  /// Hides the bytes from `size` on.
  void truncate(std::size_t size) { size_ = size; }
  /// A file descriptor that is positioned at the start of the bytes. The source owns it.
  int rewind_descriptor();
  void copy(std::size_t offset, std::size_t count, char* to) const;

  std::size_t size() const { return size_; }
  /// For the start of a message: "The file 'wells.csv'".
  const std::string& title() const { return title_; }

  /// Puts the bytes from `begin` to the first line end at or after `through` into `text`. The last line of
  /// the source gets a line end if it has none.
  void read_lines(std::size_t begin, std::size_t through, std::string& text) const;

 private:
  /// The offset past the first line end from there on. An endless line is refused without being held.
  std::size_t after_line(std::size_t from) const;
  void move_to_temporary_file();
  void write_to_file(std::string_view bytes);
  [[noreturn]] void throw_write_error() const;
  [[noreturn]] void fail() const;

  std::string title_ = "The table";
  std::size_t size_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, nullptr};
  std::unique_ptr<std::string> piped_;
  std::string_view memory_;
};

}  // namespace halfturn
