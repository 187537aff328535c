// The cache of compiled models, which any number of processes may use at once.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace halfturn::stan {

/// A new directory in the cache, which is removed with its contents on destruction.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const std::filesystem::path& parent);
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  const std::filesystem::path& get_path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// HALFTURN_CACHE, else halfturn in XDG_CACHE_HOME or ~/.cache. Creates it. Throws InputError.
std::filesystem::path get_cache_directory();

/// The cached file `name` for `key`, which must hold all that determines the file's contents. If there is
/// none, `build` creates it in the empty directory that it is given.
std::filesystem::path get_cached_file(std::string_view key, std::string_view name,
                                      const std::function<void(const std::filesystem::path&)>& build);

}  // namespace halfturn::stan
