// A library loaded at run time.
#pragma once

#include <filesystem>
#include <string>

namespace halfturn {

/// Whether a model file is Stan source. Any other model file is loaded as a shared library.
bool is_stan_program(const std::filesystem::path& model_file);

/// The checksum of a library's file, in hexadecimal. Does not load it. Throws InputError.
std::string compute_library_checksum(const std::filesystem::path& path);

/// It is never unloaded, since Stan's libraries leave thread-local destructors behind. Throws InputError.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  bool has(const char* symbol) const;
  /// Throws InputError if the file has changed since an earlier call, because the process keeps the old code.
  std::string get_checksum() const;

  template <class Function>
  Function* function(const char* symbol) const {
    return reinterpret_cast<Function*>(address(symbol));
  }

 private:
  void* address(const char* symbol) const;

  std::filesystem::path path_;
  void* handle_;
};

}  // namespace halfturn
