// Only the tail is sorted and smoothed: elsewhere a ratio times its likelihood is constant.
#include "predict/psis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "predict/strips.hpp"

namespace halfturn::prediction {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

std::size_t tail_length(std::size_t draws, double efficiency) {
  const double length = draws * efficiency > 225 ? 3 * std::sqrt(draws / efficiency) : draws / 5.0;
  return std::max<std::size_t>(5, static_cast<std::size_t>(length));
}

}  // namespace

Psis::Psis(std::size_t draws, double relative_efficiency)
    : tail_(tail_length(draws, relative_efficiency)),
      ratios_(padded(tail_)),
      excesses_(tail_),
      smoothed_(padded(tail_)),
      surprises_(padded(tail_)),
      grid_(30 + static_cast<std::size_t>(std::sqrt(tail_))),
      thetas_(padded(grid_.size())),
      profile_(thetas_.size()) {
  for (std::size_t i = 0; i < tail_; ++i) surprises_[i] = -std::log((i + 0.5) / tail_);
  for (std::size_t j = 0; j < grid_.size(); ++j) grid_[j] = (1 - std::sqrt(grid_.size() / (j + 0.5))) / 3;
}

/// The log-likelihood of each theta, at the k that is best for it: the mean of log(1 - theta x). Terms are
/// multiplied for as long as their product cannot overflow, which saves nearly all logarithms.
void Psis::profile_grid(double smallest_term, double largest_term) {
  const double widest = std::max({std::log(largest_term), -std::log(smallest_term), 1.0});
  const std::size_t run = std::max(1, static_cast<int>(700 / widest));
  fill_strips(profile_, [&](std::size_t at) {
    const Strip slope = -Strip::load(&thetas_[at]);
    Strip total;
    for (std::size_t first = 0; first < tail_; first += run) {
      Strip product(1);
      for (std::size_t i = first; i < std::min(first + run, tail_); ++i) {
        product = product * multiply_add(slope, excesses_[i], 1);
      }
      total += log(product);
    }
    const Strip k = total / tail_;
    const Strip rate = slope / k;
    // The rate is 0 / 0 only where theta is 0, a point that the grid can do without.
    return if_positive(rate, (log(rate) - k - 1) * tail_, -infinity);
  });
}

/// Zhang and Stephens (2009): the mean of theta over a grid, weighted by its profile likelihood.
Psis::Pareto Psis::fit_tail() {
  const double largest = excesses_.front();
  const double quartile = excesses_[tail_ - (tail_ + 2) / 4];
  if (!(quartile > excesses_.back() && quartile > 1e-290)) return {infinity, 0};
  const std::size_t count = grid_.size();
  for (std::size_t j = 0; j < count; ++j) thetas_[j] = 1 / largest + grid_[j] / quartile;
  profile_grid(-grid_.back() / quartile * largest, 1 - thetas_.front() * largest);
  const double best = range_of(std::span(profile_).first(count)).second;
  fill_strips(profile_, [&](std::size_t at) { return exp(Strip::load(&profile_[at]) - best); });
  double weight = 0;
  double theta = 0;
  for (std::size_t j = 0; j < count; ++j) {
    weight += profile_[j];
    theta += profile_[j] * thetas_[j];
  }
  theta /= weight;
  const double k = sum_strips(excesses_, [&](const Strip& x) { return log(1 - x * theta); }) / tail_;
  // A weak prior, worth ten draws, pulls k towards a half.
  return {(tail_ * k + 5) / (tail_ + 10), -k / theta};
}

void Psis::smooth(Pareto pareto, double cutoff) {
  fill_strips(smoothed_, [&](std::size_t at) {
    const Strip surprise = Strip::load(&surprises_[at]);
    const Strip quantile = std::abs(pareto.k) < 1e-8 ? surprise : (exp(surprise * pareto.k) - 1) / pareto.k;
    return at_most(quantile * pareto.sigma + cutoff, 1);
  });
}

LooPoint Psis::leave_out(std::span<const double> log_likelihood) {
  if (sum_strips(log_likelihood, [](const Strip& x) { return x * 0; }) != 0) return {0, NAN, NAN, NAN};
  selection_.take(log_likelihood);
  const double least = selection_.lowest();
  const double most = selection_.highest();
  const std::span<const double> tail = selection_.smallest(tail_ + 1);
  const double log_cutoff = least - tail.back();
  const double cutoff = std::exp(log_cutoff);
  std::copy_n(tail.begin(), tail_, ratios_.begin());
  fill_strips(ratios_, [&](std::size_t at) { return exp(least - Strip::load(&ratios_[at])); });
  for (std::size_t i = 0; i < tail_; ++i) excesses_[i] = std::max(0.0, ratios_[i] - cutoff);

  Pareto pareto = fit_tail();
  if (std::isfinite(pareto.k) && pareto.sigma > 0) {
    smooth(pareto, cutoff);
  } else {
    smoothed_ = ratios_;
    pareto.k = cutoff > 0.5 ? NAN : infinity;
  }
  const auto draws = static_cast<double>(log_likelihood.size());
  // Capped at the cutoff, the tail's raw ratios can be taken out of this sum without cancellation.
  double weight =
      sum_strips(log_likelihood, [&](const Strip& x) { return exp(at_most(least - x, log_cutoff)); });
  double weighted = draws - tail_;
  for (std::size_t i = 0; i < tail_; ++i) {
    weight += smoothed_[i] - cutoff;
    weighted += smoothed_[i] / ratios_[i];
  }
  const double elpd = least + std::log(weighted) - std::log(weight);
  const double fitted = sum_strips(log_likelihood, [&](const Strip& x) { return exp(x - most); });
  return {.elpd = elpd, .p = most + std::log(fitted / draws) - elpd, .pareto_k = pareto.k};
}

}  // namespace halfturn::prediction
