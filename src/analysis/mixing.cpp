// Autocovariances are taken eight lags at a time, since Geyer's rule usually stops within a few.
#include "analysis/mixing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "analysis/lag_products.hpp"
#include "base/simd.hpp"

namespace halfturn::analysis {

Mixing::Mixing(std::size_t chains, std::size_t length)
    : length_(length),
      stride_(round_up(length, margin) + 2 * margin),
      values_(margin + chains * stride_, 0),
      means_(chains) {}

/// Four early and two late vectors pair up into all eight lags, so that few loads feed many products.
void Mixing::add_products(std::size_t chain, std::size_t first_lag) {
  using Strip = simd::Strip<double>;
  const auto four_times = [](const double* from) {
    const Strip::V vector = simd::load(from);
    return Strip(vector, vector, vector, vector);
  };
  Strip near;
  Strip far;
  const double* const end = centred(chain) + length_ - first_lag;
  for (const double* at = centred(chain) - margin; at < end; at += simd::lanes<double>) {
    const Strip early(simd::load(at + 3), simd::load(at + 2), simd::load(at + 1), simd::load(at));
    near = multiply_add(early, four_times(at + first_lag + 3), near);
    far = multiply_add(early, four_times(at + first_lag + 7), far);
  }
  // Summing the lanes in registers would make GCC 12 keep `near` and `far` in memory throughout the loop.
  std::array<double, 2 * Strip::size> sums;
  near.store(sums.data());
  far.store(sums.data() + Strip::size);
  for (std::size_t k = 0; k < sums.size(); ++k) products_[first_lag + k / simd::lanes<double>] += sums[k];
}

double Mixing::rhat() const { return std::sqrt(variance_of(means_) / within_ + (length_ - 1.0) / length_); }

double Mixing::nested_rhat(std::size_t superchains) const {
  const std::size_t members = means_.size() / superchains;
  std::vector<double> group_means(superchains);
  double between_chains = 0;
  for (std::size_t group = 0; group < superchains; ++group) {
    const std::span means = std::span(means_).subspan(group * members, members);
    group_means[group] = mean_of(means);
    between_chains += variance_of(means) / superchains;
  }
  return std::sqrt(1 + variance_of(group_means) / (within_ + between_chains));
}

/// The sum, over chains and draws, of each draw times the one `lag` later.
double Mixing::lag_product(std::size_t lag) {
  if (lag < products_.size()) return products_[lag];
  // By this lag the direct sums have cost about as much as the transforms will.
  if (lag > 64 * std::bit_width(length_)) {
    products_ = lag_products(std::span(values_).subspan(margin), length_, stride_);
  } else {
    const std::size_t first_lag = products_.size();
    products_.resize(first_lag + lags_at_once);
    for (std::size_t chain = 0; chain < means_.size(); ++chain) add_products(chain, first_lag);
  }
  return products_[lag];
}

double Mixing::ess() {
  const auto count = static_cast<double>(means_.size() * length_);
  const double variance = within_ * (length_ - 1.0) / length_ + variance_of(means_);
  if (variance == 0) return count;
  const auto correlation = [&](std::size_t lag) {
    return 1 - (within_ - lag_product(lag) / count) / variance;
  };

  // Geyer's initial monotone sequence: sums of pairs, while they are positive, each at most the one before.
  double even = 1;
  double pair = even + correlation(1);
  double ceiling = std::numeric_limits<double>::infinity();
  double pairs = 0;
  for (std::size_t lag = 2; lag + 2 < length_ && pair > 0; lag += 2) {
    ceiling = std::min(ceiling, pair);
    pairs += ceiling;
    even = correlation(lag);
    pair = even + correlation(lag + 1);
  }
  const double time = 2 * pairs - 1 + (even > 0 || pair >= 0 ? even : 0);
  return count / std::max(time, 1 / std::log10(count));
}

}  // namespace halfturn::analysis
