// The binary draws: for each chain, a file of doubles to which rows are appended.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "halfturn/draws.hpp"
#include "io/descriptor.hpp"

namespace halfturn::io {

std::filesystem::path draws_file(const std::filesystem::path& folder, std::size_t chain);

/// Throws std::system_error. Offsets count doubles.
class DrawFiles {
 public:
  /// Up to this many files stay open, and so outlive their folder.
  static constexpr std::size_t most_open = 128;

  DrawFiles(std::filesystem::path folder, std::size_t chains, Descriptor::Access access);
  /// Opens only the files of `chains` chains, from `first_chain` on. No others may be used.
  DrawFiles(std::filesystem::path folder, std::size_t first_chain, std::size_t chains,
            Descriptor::Access access);

  void write(std::size_t chain, std::size_t offset, std::span<const double> values) const;
  void read(std::size_t chain, std::size_t offset, std::span<double> values) const;
  /// Puts a private view of a file's first values at `place`, which starts a page.
  void map(std::size_t chain, std::span<double> place) const;
  std::size_t chains() const { return chains_; }

 private:
  template <class Use>
  void with_file(std::size_t chain, Use use) const;

  std::filesystem::path folder_;
  std::size_t first_chain_;
  std::size_t chains_;
  Descriptor::Access access_;
  std::vector<Descriptor> open_;
};

/// Draws of more values than this stay on disk.
inline constexpr std::size_t most_values_in_memory = 1 << 20;

/// The first `length` rows of each file. Replacing or removing the files later does not change them.
Draws open_draws(std::shared_ptr<const DrawFiles> files, std::vector<Column> columns, std::size_t length);

}  // namespace halfturn::io
