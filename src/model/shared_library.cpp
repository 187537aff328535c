// Opens libraries and finds their functions.
#include "model/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <strings.h>

#include <fstream>
#include <map>
#include <mutex>

#include "base/checksum.hpp"
#include "halfturn/error.hpp"

namespace halfturn {

bool is_stan_program(const std::filesystem::path& model_file) {
  return strcasecmp(model_file.extension().c_str(), ".stan") == 0;
}

std::string compute_library_checksum(const std::filesystem::path& path) {
  std::error_code unreadable;
  std::ifstream file;
  if (std::filesystem::is_regular_file(path, unreadable)) file.open(path, std::ios::binary);
  std::string block(1 << 16, '\0');
  std::uint64_t sum = 0;
  for (std::uint64_t offset = 0; file.is_open() && file.good(); offset += block.size()) {
    file.read(block.data(), std::ssize(block));
    sum += checksum(std::string_view(block).substr(0, file.gcount()), offset / sizeof sum);
  }
  if (!file.eof())
    throw InputError(fmt::format("Cannot read the library '{}'. Check the path.", path.string()));
  return fmt::format("{:x}", sum);
}

// dlopen() searches the system's directories for a bare name, and takes a relative path for the library that
// it loaded under that path from any earlier working directory.
SharedLibrary::SharedLibrary(const std::filesystem::path& path)
    : path_(path),
      handle_(dlopen(std::filesystem::absolute(std::filesystem::path(".") / path).c_str(),
                     RTLD_NOW | RTLD_LOCAL)) {
  if (handle_) return;
  throw InputError(fmt::format("{} cannot be loaded as a shared library ({}).", path.string(), dlerror()));
}

bool SharedLibrary::has(const char* symbol) const { return dlsym(handle_, symbol) != nullptr; }

std::string SharedLibrary::get_checksum() const {
  static std::mutex mutex;
  static std::map<void*, std::string> checksums_by_handle;
  std::string file_checksum = compute_library_checksum(path_);
  const std::scoped_lock lock(mutex);
  if (checksums_by_handle.try_emplace(handle_, file_checksum).first->second == file_checksum)
    return file_checksum;
  throw InputError(
      fmt::format("{} has changed since this process loaded it, and a library cannot be loaded twice. "
                  "Restart the process, "
                  "or give the new build another file name.",
                  path_.string()));
}

void* SharedLibrary::address(const char* symbol) const {
  if (void* found = dlsym(handle_, symbol)) return found;
  throw InputError(fmt::format("{} lacks the function {}. Build it again against a current interface.",
                               path_.string(), symbol));
}

}  // namespace halfturn
