// The extents of an arc, and the making of alias tables.
#include "kernel/row_clocks.hpp"

#include <algorithm>
#include <numbers>

namespace halfturn {
namespace {

/// Only the swell is rounded up to the grid, so a coarse one wastes little.
constexpr double grid_ratio = 1.2;

}  // namespace

Extent extent_until_bounce(const Arc& arc) {
  // The offset and the momentum go round one ellipse, whose longer axis squared is the larger eigenvalue of
  // their Gram matrix.
  const double uu = arc.offset.squaredNorm();
  const double pp = arc.momentum.squaredNorm();
  const double up = arc.offset.dot(arc.momentum);
  const double axis_squared = (uu + pp + std::sqrt((uu - pp) * (uu - pp) + 4 * up * up)) / 2;
  const double cu = arc.center.dot(arc.offset);
  const double cp = arc.center.dot(arc.momentum);
  return {std::sqrt(axis_squared),
          std::sqrt(arc.center.squaredNorm() + 2 * arc.scale * std::sqrt(cu * cu + cp * cp) +
                    arc.scale * arc.scale * axis_squared)};
}

Extent extent_for_ever(const Arc& arc) {
  const double radius = arc.radius();
  return {radius, arc.center.norm() + arc.scale * radius};
}

ClockTable::ClockTable(std::span<const TermClass> classes, double reach) : reach_(reach) {
  slots_.reserve(classes.size());
  // Classes of one growth lie together.
  double growth = 0;
  double factor = 1;
  for (const TermClass& terms : classes) {
    if (terms.growth != growth) factor = swell(terms.growth * reach);
    growth = terms.growth;
    const double weight = terms.count * terms.size * factor;
    slots_.push_back(
        {weight, terms.size, factor, static_cast<std::uint32_t>(slots_.size()), terms.first, terms.count});
    total_ += weight;
  }
  if (std::isfinite(total_)) pair_slots();
}

/// Fills up each slot that is lighter than the mean from one that is heavier (Vose 1991).
void ClockTable::pair_slots() {
  std::vector<std::uint32_t> light;
  std::vector<std::uint32_t> heavy;
  for (std::uint32_t index = 0; index < slots_.size(); ++index) {
    slots_[index].keep = slots_[index].keep / total_ * static_cast<double>(slots_.size());
    (slots_[index].keep < 1 ? light : heavy).push_back(index);
  }
  while (!light.empty() && !heavy.empty()) {
    Slot& taker = slots_[light.back()];
    light.pop_back();
    taker.alias = heavy.back();
    double& left = slots_[taker.alias].keep;
    left -= 1 - taker.keep;
    if (left >= 1) continue;
    light.push_back(heavy.back());
    heavy.pop_back();
  }
}

RowClocks::RowClocks(std::span<const TermClass> classes, double farthest) {
  tables_.emplace_back(classes, farthest / 12);
  while (tables_.back().reach() < farthest)
    tables_.emplace_back(classes, grid_ratio * tables_.back().reach());
}

const ClockTable& RowClocks::table(double position) const {
  return *std::find_if(tables_.begin(), tables_.end() - 1,
                       [&](const ClockTable& table) { return table.reach() >= position; });
}

double RowClocks::candidates(double scale, Extent extent) const {
  const ClockTable& found = table(extent.position);
  if (!(extent.position <= found.reach())) return INFINITY;
  return std::numbers::pi * scale * extent.momentum * extent.position * extent.position * found.total();
}

}  // namespace halfturn
