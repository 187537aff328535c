// A radix sort on coarse keys, and ranks without data-dependent branches: rejected moves make ties common.
#include "analysis/ranks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace halfturn::analysis {
namespace {

constexpr int digit_bits = 10;
constexpr std::size_t digit_values = std::size_t{1} << digit_bits;

std::uint32_t place_of(std::uint64_t item) { return static_cast<std::uint32_t>(item); }
std::uint32_t key_of(std::uint64_t item) { return item >> 32; }
std::size_t digit_of(std::uint64_t item, int pass) {
  return (item >> (32 + pass * digit_bits)) % digit_values;
}

/// `condition ? yes : no`, in a form that compilers do not turn into a branch.
std::size_t choose(bool condition, std::size_t yes, std::size_t no) {
  return no ^ ((yes ^ no) & -static_cast<std::size_t>(condition));
}

/// The normal quantile of Phi(z) + u * phi(z), by its Taylor series in u.
double quantile_near(double z, double u) {
  return z + u * (1 + u * (z / 2 + u * ((1 + 2 * z * z) / 6 + u * z * (7 + 6 * z * z) / 24)));
}

}  // namespace

std::vector<double> normal_scores(std::size_t count) {
  if (count == 0) return {};
  // Neighbouring scores share one expansion, which is moved whenever its error could pass about 1e-10.
  constexpr double reach = 0.004;
  constexpr double root_two_pi = std::numbers::sqrt2 / std::numbers::inv_sqrtpi;
  std::vector<double> scores(2 * count - 1);
  double z = 0;
  double below = 0.5;
  double slope = root_two_pi;
  for (std::size_t k = count - 1; k-- > 0;) {
    const double probability = (0.625 + 0.5 * k) / (count + 0.25);
    while (std::abs(probability - below) * slope > reach) {
      z = quantile_near(z, (probability - below) * slope);
      below = std::erfc(-z / std::numbers::sqrt2) / 2;
      slope = root_two_pi * std::exp(z * z / 2);
    }
    scores[k] = quantile_near(z, (probability - below) * slope);
    scores[2 * count - 2 - k] = -scores[k];
  }
  return scores;
}

void Ranks::sort_by_key(std::span<const double> values, double lowest, double highest) {
  const std::size_t count = values.size();
  const int passes = count <= 16384 ? 2 : 3;
  // Halves, because the range itself may overflow; a range too small to invert gives every value key 0.
  double scale = ((1 << (passes * digit_bits)) - 2) / (highest / 2 - lowest / 2);
  if (!std::isfinite(scale)) scale = 0;
  items_.resize(count);
  spare_.resize(count);
  std::uint64_t* items = items_.data();
  for (std::size_t i = 0; i < count; ++i) {
    const auto key = static_cast<std::int32_t>((values[i] / 2 - lowest / 2) * scale);
    items[i] = static_cast<std::uint64_t>(key) << 32 | i;
  }
  targets_.resize(count);
  std::uint32_t* targets = targets_.data();
  counts_.assign(3 * digit_values, 0);
  std::uint32_t* counts = counts_.data();
  // Counting all digits in one loop lets their chains of dependent updates overlap.
  for (const std::uint64_t item : items_) {
    ++counts[digit_of(item, 0)];
    ++counts[digit_values + digit_of(item, 1)];
    if (passes == 3) ++counts[2 * digit_values + digit_of(item, 2)];
  }
  for (int pass = 0; pass < passes; ++pass, counts += digit_values) {
    std::exclusive_scan(counts, counts + digit_values, counts, 0U);
    std::uint64_t* placed = spare_.data();
    // In one loop, each count would be loaded only once the address of the item before was known.
    items = items_.data();
    for (std::size_t i = 0; i < count; ++i) targets[i] = counts[digit_of(items[i], pass)]++;
    for (std::size_t i = 0; i < count; ++i) placed[targets[i]] = items[i];
    items_.swap(spare_);
  }
}

void Ranks::sort(std::span<const double> values, double lowest, double highest) {
  sort_by_key(values, lowest, highest);
  const std::size_t count = values.size();
  const auto value_of = [&](std::uint64_t item) { return values[place_of(item)]; };
  sorted_.resize(count);
  std::ranges::transform(items_, sorted_.begin(), value_of);
  // Only values that share a key can be out of order. They are few unless the tails are very heavy.
  for (std::size_t i = 1; i < count; ++i) {
    if (sorted_[i - 1] <= sorted_[i]) continue;
    const std::uint32_t key = key_of(items_[i]);
    std::size_t first = i - 1;
    while (first > 0 && key_of(items_[first - 1]) == key) --first;
    while (i + 1 < count && key_of(items_[i + 1]) == key) ++i;
    const std::span run = std::span(items_).subspan(first, i + 1 - first);
    std::ranges::sort(run, {}, value_of);
    std::ranges::transform(run, sorted_.begin() + first, value_of);
  }
}

double Ranks::quantile(double probability) const {
  const double position = probability * (sorted_.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, sorted_.size() - 1);
  return std::lerp(sorted_[below], sorted_[above], std::max(0.0, position - below));
}

void Ranks::keep_first(std::size_t count) {
  if (count == items_.size()) return;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < items_.size(); ++i) {
    items_[kept] = items_[i];
    sorted_[kept] = sorted_[i];
    kept += place_of(items_[i]) < count ? 1 : 0;
  }
  items_.resize(count);
  sorted_.resize(count);
}

void Ranks::fold() {
  const std::size_t count = sorted_.size();
  const double median = std::midpoint(sorted_[(count - 1) / 2], sorted_[count / 2]);
  distances_.resize(count);
  spare_.resize(count);
  std::ranges::transform(sorted_, distances_.begin(), [median](double x) { return std::abs(x - median); });
  const auto take = [&](std::size_t from, std::size_t to) {
    sorted_[to] = distances_[from];
    spare_[to] = items_[from];
  };
  // The distances fall and then rise. One merge takes the largest from the two ends while another takes the
  // smallest from around the middle, which hides the latency of each.
  std::size_t outer = 0;
  std::size_t inner = count / 2 - 1;
  for (std::size_t done = 0; 2 * done < count; ++done) {
    const std::size_t span = count - 1 - done;
    const bool outer_left = distances_[outer] > distances_[outer + span];
    take(choose(outer_left, outer, outer + span), span);
    outer += static_cast<std::size_t>(outer_left);
    if (done == span) break;
    const bool inner_left = distances_[inner] <= distances_[inner + done + 1];
    take(choose(inner_left, inner, inner + done + 1), done);
    inner -= static_cast<std::size_t>(inner_left);
  }
  items_.swap(spare_);
}

void Ranks::normalize(std::span<const double> scores, std::span<double> normalized) {
  const std::size_t count = sorted_.size();
  // Tied values that fill the places first to last share the score at first + last.
  std::uint64_t* firsts = spare_.data();
  firsts[0] = 0;
  for (std::size_t i = 1, first = 0; i < count; ++i) {
    first = choose(sorted_[i - 1] < sorted_[i], i, first);
    firsts[i] = first;
  }
  for (std::size_t i = count, last = count - 1; i-- > 0;) {
    normalized[place_of(items_[i])] = scores[firsts[i] + last];
    last = choose(firsts[i] == i, i - 1, last);
  }
}

}  // namespace halfturn::analysis
