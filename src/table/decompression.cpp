// zlib and libarchive are loaded on first use, so that they add nothing to start-up time or to the build's
// requirements. Only functions with opaque handles are used, so their headers are not needed.
#include "table/decompression.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <memory>
#include <vector>

#include "base/text.hpp"
#include "halfturn/error.hpp"

namespace halfturn {
namespace {

constexpr std::size_t block_size = std::size_t{1} << 18;
constexpr std::size_t max_decompressed_size = std::size_t{16} << 30;
/// The limit on the compression ratio applies above this size.
constexpr std::size_t min_size_limit = std::size_t{256} << 20;
constexpr std::size_t max_compression_ratio = 200;

/// A library of the system. It stays loaded.
class SystemLibrary {
 public:
  SystemLibrary(const char* name, const TableSource& source) : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ != nullptr) return;
    throw InputError(fmt::format(
        "{} is compressed, and {} cannot be loaded ({}). Install that library, or decompress the file.",
        source.title(), name, dlerror()));
  }

  template <class Result, class... Arguments>
  Result call(const char* symbol, Arguments... arguments) const {
    void* const address = dlsym(handle_, symbol);
    if (address == nullptr)
      throw InputError(
          fmt::format("The decompression library lacks {}. Upgrade it, or decompress the file.", symbol));
    return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
  }

  /// Owns `pointer`, which the function `deleter` releases.
  std::shared_ptr<void> make_handle(void* pointer, const char* deleter) const {
    if (pointer == nullptr) throw std::bad_alloc();
    return {pointer, reinterpret_cast<int (*)(void*)>(dlsym(handle_, deleter))};
  }

 private:
  void* handle_;
};

[[noreturn]] void throw_corrupt_error(const TableSource& source, const char* reason) {
  throw InputError(
      fmt::format("{} cannot be decompressed: {}. Copy or download it again, or decompress it first.",
                  source.title(), reason != nullptr ? reason : "it is truncated or corrupt"));
}

/// Appends blocks from read(buffer), which returns their size, until that is 0.
template <class Read>
void append_blocks(TableSource& output, std::size_t file_size, Executor& executor, const Read& read) {
  const std::size_t limit =
      std::clamp(file_size * max_compression_ratio, min_size_limit, max_decompressed_size);
  std::vector<char> block(block_size);
  while (const std::size_t size = read(block.data())) {
    executor.check_interrupt();
    if (output.size() + size > limit) {
      throw InputError(fmt::format(
          "{} decompresses to more than {} MB. The limit is {} times the compressed size, at least {} MB and "
          "at most {} GB. Decompress it first.",
          output.title(), limit >> 20, max_compression_ratio, min_size_limit >> 20,
          max_decompressed_size >> 30));
    }
    output.append({block.data(), size});
  }
}

/// libarchive reads gzip too, but does not verify its CRC.
TableSource decompress_gzip(TableSource& source, std::size_t file_size, Executor& executor) {
  const SystemLibrary zlib("libz.so.1", source);
  const auto file =
      zlib.make_handle(zlib.call<void*>("gzdopen", dup(source.rewind_descriptor()), "rb"), "gzclose");
  zlib.call<int>("gzbuffer", file.get(), unsigned{block_size / 4});
  TableSource output = TableSource::make_buffer(source.title());
  append_blocks(output, file_size, executor, [&](void* buffer) {
    const int size = zlib.call<int>("gzread", file.get(), buffer, unsigned{block_size});
    int status = 0;
    const std::string_view reason = zlib.call<const char*>("gzerror", file.get(), &status);
    // The reason follows the name of the descriptor.
    if (size < 0 || status != 0) throw_corrupt_error(source, reason.substr(reason.find(' ') + 1).data());
    return size;
  });
  return output;
}

/// libarchive converts file names to the thread's locale. While this object lives, that is UTF-8.
class Utf8LocaleGuard {
 public:
  Utf8LocaleGuard() = default;
  Utf8LocaleGuard(const Utf8LocaleGuard&) = delete;
  Utf8LocaleGuard& operator=(const Utf8LocaleGuard&) = delete;
  ~Utf8LocaleGuard() {
    uselocale(previous_);
    if (locale_ != nullptr) freelocale(locale_);
  }

 private:
  locale_t locale_ = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t previous_ = uselocale(locale_);
};

/// Whether macOS added the file to the archive.
bool is_metadata_file(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with("._") || name == ".DS_Store";
}

TableSource extract_file(TableSource& source, Compression compression, std::size_t file_size,
                         Executor& executor) {
  constexpr int end_of_archive = 1;
  constexpr int warning = -20;
  const Utf8LocaleGuard locale;
  const SystemLibrary library("libarchive.so.13", source);
  const auto archive = library.make_handle(library.call<void*>("archive_read_new"), "archive_read_free");
  const auto throw_error = [&] {
    throw_corrupt_error(source, library.call<const char*>("archive_error_string", archive.get()));
  };
  const std::vector<std::string> features =
      compression == Compression::archive
          ? std::vector<std::string>{"format_zip", "format_tar"}
          : std::vector<std::string>{"filter_bzip2", "filter_xz", "filter_zstd", "format_raw"};
  for (const std::string& feature : features)
    library.call<int>(("archive_read_support_" + feature).c_str(), archive.get());
  if (library.call<int>("archive_read_open_fd", archive.get(), source.rewind_descriptor(), block_size) != 0)
    throw_error();

  TableSource output = TableSource::make_buffer(source.title());
  std::vector<std::string> paths;
  void* entry = nullptr;
  for (int status = 0;
       (status = library.call<int>("archive_read_next_header", archive.get(), &entry)) != end_of_archive;) {
    if (status != 0 && status != warning) throw_error();
    // It is null if the locale cannot represent it.
    const char* const name = library.call<const char*>("archive_entry_pathname", entry);
    const std::string path = name != nullptr ? name : "?";
    if (!S_ISREG(library.call<mode_t>("archive_entry_filetype", entry)) || is_metadata_file(path)) continue;
    if (path == "[Content_Types].xml" || path == "mimetype" || path.starts_with("xl/"))
      throw InputError(source.title() + " " + describe_workbook());
    paths.push_back(path);
    if (paths.size() > 1) continue;
    append_blocks(output, file_size, executor, [&](void* buffer) {
      const auto size = library.call<ssize_t>("archive_read_data", archive.get(), buffer, block_size);
      if (size < 0) throw_error();
      return size;
    });
  }
  if (paths.size() <= 1) return output;
  throw InputError(fmt::format(
      "{} is an archive of {} files ({}), but must hold one table. Extract the table.", source.title(),
      paths.size(), listed(paths.size(), 5, [&](std::size_t index) { return quote(paths[index]); })));
}

}  // namespace

TableSource decompress_source(TableSource& source, Compression compression, std::size_t file_size,
                              Executor& executor) {
  return compression == Compression::gzip ? decompress_gzip(source, file_size, executor)
                                          : extract_file(source, compression, file_size, executor);
}

}  // namespace halfturn
