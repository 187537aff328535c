// A file enters the cache by an atomic rename. The lock only keeps two processes from doing the same work.
#include "model/stan/cache.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

#include "base/checksum.hpp"
#include "halfturn/error.hpp"
#include "io/descriptor.hpp"
#include "model/stan/environment.hpp"

namespace halfturn::stan {

namespace fs = std::filesystem;

TemporaryDirectory::TemporaryDirectory(const fs::path& parent) {
  std::string name = parent / "temporary-XXXXXX";
  if (!mkdtemp(name.data())) {
    throw InputError(
        fmt::format("Compiled models cannot be written to {} ({}). Set HALFTURN_CACHE to a "
                    "writable directory.",
                    parent.string(), std::generic_category().message(errno)));
  }
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path get_cache_directory() {
  fs::path directory = get_environment_variable("HALFTURN_CACHE");
  if (directory.empty()) {
    const fs::path caches = get_environment_variable("XDG_CACHE_HOME");
    const fs::path home = get_home_directory();
    if (caches.empty() && home.empty())
      throw InputError("There is no home directory for compiled models. Set HALFTURN_CACHE to a directory.");
    directory = (caches.empty() ? home / ".cache" : caches) / "halfturn";
  }
  directory = fs::absolute(directory) / "stan";
  std::error_code reported_on_first_write;
  fs::create_directories(directory, reported_on_first_write);
  return directory;
}

fs::path get_cached_file(std::string_view key, std::string_view name,
                         const std::function<void(const fs::path&)>& build) {
  const fs::path entry = get_cache_directory() / fmt::format("{:016x}", checksum(key));
  fs::path file = entry / name;
  if (fs::exists(file)) return file;
  fs::create_directory(entry);
  const io::Descriptor lock(entry / "lock", io::Descriptor::Access::write);
  const bool is_locked = flock(lock.number(), LOCK_EX) == 0;
  if (fs::exists(file)) return file;
  // A build that was killed left its directory behind.
  for (const fs::directory_entry& stale : fs::directory_iterator(entry)) {
    if (std::error_code ignored; is_locked && stale.is_directory(ignored)) fs::remove_all(stale, ignored);
  }
  const TemporaryDirectory directory(entry);
  build(directory.get_path());
  io::Descriptor(directory.get_path() / name, io::Descriptor::Access::write).sync();
  fs::rename(directory.get_path() / name, file);
  return file;
}

}  // namespace halfturn::stan
