// Pareto-smoothed importance sampling for one left-out observation (Vehtari et al. 2024, arXiv:1507.02646).
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "halfturn/loo.hpp"
#include "predict/selection.hpp"

namespace halfturn::prediction {

/// Fewer leave a tail of under five draws.
inline constexpr std::size_t fewest_loo_draws = 25;

/// Owns scratch memory, so use one for each thread.
class Psis {
 public:
  Psis(std::size_t draws, double relative_efficiency);

  /// Fills in elpd, p and pareto_k from the observation's log-likelihood in every draw. They are NaN unless
  /// all of those are finite.
  LooPoint leave_out(std::span<const double> log_likelihood);

 private:
  /// A generalised Pareto law, whose quantile at p is sigma ((1 - p)^-k - 1) / k.
  struct Pareto {
    double k;
    double sigma;
  };

  Pareto fit_tail();
  void profile_grid(double smallest_term, double largest_term);
  void smooth(Pareto pareto, double cutoff);

  std::size_t tail_;
  Selection selection_;
  std::vector<double> ratios_;    ///< The tail's importance ratios, falling from 1.
  std::vector<double> excesses_;  ///< What they have above the cutoff.
  std::vector<double> smoothed_;
  std::vector<double> surprises_;  ///< -log(1 - p) of each place in the tail.
  std::vector<double> grid_;       ///< The values of -k / sigma to try, before they are scaled.
  std::vector<double> thetas_;
  std::vector<double> profile_;
};

}  // namespace halfturn::prediction
