// Where a run's rows go: memory, or files.
#pragma once

#include <filesystem>
#include <memory>

#include "halfturn/draws.hpp"

namespace halfturn {

class Sink {
 public:
  virtual ~Sink() = default;
  /// Makes room for this many draws in each chain. Nothing else is going on.
  virtual void reserve(std::size_t /*length*/) {}
  /// Different threads may write different chains.
  virtual void write(std::size_t chain, std::size_t first_draw, std::span<const double> rows) = 0;
  /// Chains that have fewer draws than this must not be read.
  virtual Draws draws(std::size_t length) const = 0;
};

/// `empty` has the columns and the chains.
std::unique_ptr<Sink> memory_sink(const Draws& empty);
/// Continues the files of `chain_count` chains from `first_chain` on; other processes may write the rest. It
/// does not hold theirs open for writing, since NFS is coherent only from a writer's close to a reader's
/// open.
std::unique_ptr<Sink> folder_sink(const Draws& empty, const std::filesystem::path& folder,
                                  std::size_t first_chain, std::size_t chain_count);
/// Memory while the draws are few, and then temporary files that no failure can leave behind.
std::unique_ptr<Sink> temporary_sink(const Draws& empty);

}  // namespace halfturn
