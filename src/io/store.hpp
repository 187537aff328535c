// The subfolder of an output folder in which a run keeps its draws and its checkpoints.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/archive.hpp"
#include "halfturn/error.hpp"
#include "halfturn/executor.hpp"

namespace halfturn::io {

/// docs/output.md gives the format. Reading and writing throw std::system_error.
class Store {
 public:
  /// That of the folder's fit.
  static Store current(const std::filesystem::path& folder) { return Store(folder / "halfturn-store"); }
  /// That of a run which is to replace the fit.
  static Store next(const std::filesystem::path& folder) { return Store(folder / "halfturn-store-next"); }
  /// Where a next one waits when yet another run begins, in case that is refused.
  static Store dropped(const std::filesystem::path& folder) {
    return Store(folder / ".halfturn-store-dropped");
  }
  /// The next one if it has a run, else the current one if that has. Sees the files that other
  /// machines have written to it.
  static std::optional<Store> latest(const std::filesystem::path& folder);

  const std::filesystem::path& path() const { return path_; }
  bool has(std::string_view name) const;
  bool has_run() const { return has("job"); }
  std::filesystem::path tape_file(std::size_t chain) const;

  /// A reader sees the old file or the new one, whole. With `sync`, so does one after a power cut.
  void write(const std::string& name, const Archive& archive, bool sync = false) const;
  /// Throws Damaged, and InputError for a later format.
  Archive read(const std::string& name) const;
  void remove_files(std::string_view prefix) const;
  void remove() const;
  /// Replaces `other`.
  void move_to(const Store& other) const;

  /// For each chain, the furthest of its marks whose draws are all there, undamaged. Throws Damaged.
  std::vector<Archive> furthest_marks(const Archive& plan, std::size_t width, Executor& executor) const;

  /// Calls `work`, and turns Damaged into an InputError that names this store.
  template <class Work>
  auto reading(Work work) const {
    try {
      return work();
    } catch (const Damaged& error) {
      throw InputError("'" + path_.string() + "' is damaged: " + error.what() +
                       ". Restore it, or run again with --overwrite.");
    }
  }

 private:
  explicit Store(std::filesystem::path path) : path_(std::move(path)) {}
  std::vector<std::string> names(std::string_view prefix) const;

  std::filesystem::path path_;
};

/// The draws of the shortest chain.
std::size_t shortest_length(const std::vector<Archive>& marks);
/// The time that the chains have been sampled for.
double sampling_seconds(const std::vector<Archive>& marks);

}  // namespace halfturn::io
