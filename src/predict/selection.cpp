// A histogram tells which few values can have the wanted ranks, and only those are put in order.
#include "predict/selection.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <tuple>

#include "predict/strips.hpp"

namespace halfturn::prediction {
namespace {

constexpr std::size_t keys_in_word = 64;

}  // namespace

void Selection::take(std::span<const double> values) {
  values_ = values;
  std::tie(lowest_, highest_) = range_of(values);
  // Halves, because the range itself may overflow; a range too small to invert puts all in bucket 0.
  double scale = (buckets - 1) / (highest_ / 2 - lowest_ / 2);
  if (!std::isfinite(scale)) scale = 0;
  const double origin = lowest_ / 2;
  keys_.resize(round_up(values.size(), keys_in_word));
  std::uint16_t* keys = keys_.data();
  for (std::size_t i = 0; i < values.size(); ++i) {
    keys[i] = static_cast<std::int32_t>((values[i] / 2 - origin) * scale);
  }
  std::fill(keys_.begin() + values.size(), keys_.end(), buckets);
  starts_.fill(0);
  for (std::size_t i = 0; i < values.size(); ++i) ++starts_[keys[i] + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

std::size_t Selection::bucket_of_rank(std::size_t rank) const {
  return std::ranges::upper_bound(starts_, rank) - starts_.begin() - 1;
}

void Selection::gather(std::size_t first, std::size_t last) {
  room_.resize(values_.size());
  double* next = room_.data();
  const auto width = static_cast<std::uint16_t>(last - first);
  for (std::size_t at = 0; at < keys_.size(); at += keys_in_word) {
    // The comparisons vectorise, and the multiplication packs eight of their bytes into eight bits.
    std::array<std::uint8_t, keys_in_word> wanted;
    for (std::size_t i = 0; i < keys_in_word; ++i) {
      wanted[i] = static_cast<std::uint16_t>(keys_[at + i] - first) <= width ? 1 : 0;
    }
    constexpr std::uint64_t packer =
        std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
    std::uint64_t bits = 0;
    const auto words = std::bit_cast<std::array<std::uint64_t, 8>>(wanted);
    for (std::size_t k = 0; k < words.size(); ++k) bits |= (words[k] * packer) >> 56 << (8 * k);
    for (; bits != 0; bits &= bits - 1) *next++ = values_[at + std::countr_zero(bits)];
  }
  chosen_ = {room_.data(), next};
}

void Selection::quantiles(std::span<double> probabilities) {
  for (double& probability : probabilities) {
    const double position = probability * (values_.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    const std::size_t above = std::min(below + 1, values_.size() - 1);
    const std::size_t first = bucket_of_rank(below);
    gather(first, bucket_of_rank(above));
    if (const auto [low, high] = range_of(chosen_); low == high) {
      probability = low;
      continue;
    }
    const auto place = chosen_.begin() + (below - starts_[first]);
    std::ranges::nth_element(chosen_, place);
    const double next = above == below ? *place : *std::min_element(place + 1, chosen_.end());
    probability = std::lerp(*place, next, std::max(0.0, position - below));
  }
}

std::span<const double> Selection::smallest(std::size_t count) {
  gather(0, bucket_of_rank(count - 1));
  const auto [low, high] = range_of(chosen_);
  if (low == high) return chosen_.first(count);
  ranks_.sort(chosen_, low, high);
  return ranks_.sorted().first(count);
}

}  // namespace halfturn::prediction
