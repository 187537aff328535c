// Bounds on the rows' bounce rates along an arc, and tables that draw a row in proportion to its bound.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel/arc.hpp"
#include "model/row_terms.hpp"

namespace halfturn {

/// Bounds on |p| and on |x|.
struct Extent {
  double momentum = 0;
  double position = 0;
};

/// What holds until the arc's next bounce.
Extent extent_until_bounce(const Arc& arc);
/// What holds through any bounces. It depends on the center and the radius alone, which no move changes.
Extent extent_for_ever(const Arc& arc);

/// For |x| up to `reach`, a term of a class has a rate of at most s * |p| * |x|^2 * size * swell.
class ClockTable {
 public:
  struct Pick {
    std::uint32_t term = 0;
    double size = 0;
    double swell = 0;
  };

  ClockTable(std::span<const TermClass> classes, double reach);

  double reach() const { return reach_; }
  /// The sum of size * swell over all terms.
  double total() const { return total_; }

  /// Walker's alias method for the class, and then any of its terms.
  Pick draw(Random& random) const {
    const double spot = random.uniform() * static_cast<double>(slots_.size());
    const auto index = static_cast<std::uint32_t>(spot);
    const Slot& slot = slots_[spot - index < slots_[index].keep ? index : slots_[index].alias];
    return {slot.first + static_cast<std::uint32_t>(random.uniform() * slot.count), slot.size, slot.swell};
  }

 private:
  struct Slot {
    double keep = 1;
    double size = 0;
    double swell = 0;
    std::uint32_t alias = 0;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  void pair_slots();

  double reach_;
  double total_ = 0;
  std::vector<Slot> slots_;
};

/// One table for each reach of a geometric grid.
class RowClocks {
 public:
  /// The grid ends beyond `farthest`.
  RowClocks(std::span<const TermClass> classes, double farthest);

  /// The first table that reaches this far, or else the last.
  const ClockTable& table(double position) const;
  /// The candidates to expect in a half-turn of this scale and extent; infinite beyond the grid.
  double candidates(double scale, Extent extent) const;

 private:
  std::vector<ClockTable> tables_;
};

}  // namespace halfturn
