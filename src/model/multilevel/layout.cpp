// Orders the factors and counts out their places.
#include "model/multilevel/layout.hpp"

#include <algorithm>
#include <utility>

#include "base/aligned.hpp"
#include "model/multilevel/triangles.hpp"

namespace halfturn::multilevel {
namespace {

std::vector<Correlated> find_blocks(std::span<const GroupEffect> effects) {
  std::vector<Correlated> blocks;
  for (std::size_t first = 0, last = 0; first < effects.size(); first = last) {
    while (last < effects.size() && effects[last].block == effects[first].block) ++last;
    if (last - first > 1) blocks.push_back({first, last - first, 0, cholesky_correlation(last - first)});
  }
  return blocks;
}

}  // namespace

void Layout::place(std::span<const Grouping> groupings, bool integrate) {
  outputs = first_sd();
  for (std::size_t predictor = 0; predictor < predictors; ++predictor) {
    for (std::size_t index = 0; index < groupings.size(); ++index) {
      const auto& effects = groupings[index].effects;
      const std::size_t levels = groupings[index].levels.size();
      factors.push_back({index, predictor, effects.size(), levels, round_up(levels, lane_count),
                         find_blocks(effects), outputs});
      outputs += effects.size();
    }
  }
  first_cor = outputs;
  for (Factor& factor : factors) {
    for (Correlated& block : factor.blocks)
      block.first_cor = std::exchange(outputs, outputs + block.transform->dimension());
  }
  head = dimension = outputs;
  for (Factor& factor : factors)
    factor.first_output = std::exchange(outputs, outputs + factor.effects * factor.levels);

  std::ranges::stable_sort(factors, {}, &Factor::levels);
  if (!factors.empty()) factors.back().integrated = integrate;
  slots = round_up(predictors * stored_columns, lane_count);
  for (Factor& factor : factors) {
    factor.first_slot = std::exchange(slots, slots + factor.slots());
    factor.first_coordinate = dimension;
    if (!factor.integrated) dimension += factor.effects * factor.levels;
  }
}

}  // namespace halfturn::multilevel
