// Takes the curvature by differences of the gradient, and finds what share of it the groups' sds govern.
#include "model/multilevel/whitening.hpp"

#include <algorithm>
#include <cmath>

#include "base/linear_algebra.hpp"
#include "model/multilevel/climb.hpp"

namespace halfturn::multilevel {
namespace {

constexpr double difference_step = 1e-4;
/// Further coefficients are only scaled, which keeps the work of a gradient linear in their number.
constexpr std::size_t most_mixed = 300;
constexpr Index most_following = 8;
constexpr double least_following_share = 0.03;
/// A coordinate that is known better than this is normal enough.
constexpr double least_warped_unit = 0.07;
constexpr std::size_t most_warps = 40;
/// With more scales than this, their profiles cost about as much as the draws.
constexpr std::size_t most_profiled = 8;

/// Minus the Hessian among the mixed coefficients, and how they move each factor's standardised levels v.
struct Responses {
  Matrix curvature;
  std::vector<Matrix> levels;
};

class Differences {
 public:
  Differences(const Layout& layout, Density& density, Executor& executor)
      : density_(density), executor_(executor), position_(Numbers::Zero(layout.dimension)), base_(position_) {
    density.evaluate(position_.data(), base_.data(), false);
    terms_ = density.terms();
  }

  /// Minus a column of the Hessian.
  Numbers along(Index coordinate) {
    executor_.check_interrupt();
    Numbers gradient(base_.size());
    position_[coordinate] = difference_step;
    density_.evaluate(position_.data(), gradient.data(), false);
    position_[coordinate] = 0;
    return (base_ - gradient) / difference_step;
  }

  /// The derivative of the factor's levels in the last coordinate taken.
  Numbers of_levels(const Factor& factor) const {
    return (density_.terms() - terms_).segment(factor.first_slot, factor.slots()) / difference_step;
  }

 private:
  Density& density_;
  Executor& executor_;
  Numbers position_;
  Numbers base_;
  Numbers terms_;
};

Responses measure_responses(const Layout& layout, Index size, Density& density, Differences& differences) {
  Responses responses{Matrix(size, size)};
  for (const Factor& factor : layout.factors) {
    if (factor.levels <= most_followed_levels) responses.levels.emplace_back(factor.slots(), size);
  }
  for (Index k = 0; k < size; ++k) {
    responses.curvature.col(k) = differences.along(k).head(size);
    for (std::size_t index = 0; index < responses.levels.size(); ++index) {
      const Factor& factor = layout.factors[index];
      responses.levels[index].col(k) = differences.of_levels(factor);
      for (std::size_t level = 0; level < factor.levels; ++level)
        density.covariances()[index].root().solve(&responses.levels[index](level, k), factor.stride);
    }
  }
  return responses;
}

/// Estimates that weight each level's u by R have the covariance sum of R' Cov(u) R. Here R = G^-T v.
Matrix following_matrix(const Factor& factor, const Triangle<double>& root, Matrix responses) {
  const Index rank = responses.cols();
  for (Index k = 0; k < rank; ++k) {
    for (std::size_t level = 0; level < factor.levels; ++level)
      root.solve_transposed(&responses(level, k), factor.stride);
  }
  const auto of_effect = [&](std::size_t effect) {
    return responses.middleRows(effect * factor.stride, factor.stride);
  };
  Matrix following(rank * rank, factor.effects * factor.effects);
  for (Index cell = 0; cell < following.cols(); ++cell) {
    const Matrix square = cross_product(of_effect(cell / factor.effects), of_effect(cell % factor.effects));
    following.col(cell) = ConstView(square.data(), square.size());
  }
  return following;
}

void mix_coefficients(const Layout& layout, const Responses& responses, Density& density, HeadMap& map) {
  const Spectrum curvature = decompose_symmetric((responses.curvature + responses.curvature.transpose()) / 2);
  Matrix change =
      curvature.vectors * curvature.values.cwiseAbs().cwiseMax(1e-8).cwiseSqrt().cwiseInverse().asDiagonal();
  if (!responses.levels.empty()) {
    Matrix between = Matrix::Zero(change.rows(), change.cols());
    for (const Matrix& levels : responses.levels)
      between += outer_square(product(levels, change).transpose());
    // Its eigenvalues are the shares of each direction's variance that come from the levels.
    const Spectrum shares = decompose_symmetric(-between);
    const Index rank = std::min(most_following, (shares.values.array() < -least_following_share).count());
    change = product(change, shares.vectors);
    map.steady = (1 + shares.values.head(rank).array()).max(1e-6);
    for (std::size_t index = 0; index < responses.levels.size() && rank > 0; ++index) {
      map.following.push_back(following_matrix(layout.factors[index], density.covariances()[index].root(),
                                               product(responses.levels[index], change.leftCols(rank))));
    }
  }
  map.basis = product(map.basis, change);
}

/// Goes out both ways in growing steps, until the mass that is left is negligible. Coordinates with a
/// reach follow to their best values, as one sd makes up for another.
Warp warp_along(Density& density, const Numbers& mode, Index coordinate, Numbers reach, Executor& executor) {
  reach[coordinate] = 0;
  const double top = density.evaluate(mode.data(), nullptr);
  std::vector<double> points{mode[coordinate]};
  std::vector<double> values{top};
  for (const double sign : {-1, 1}) {
    std::ranges::reverse(points);
    std::ranges::reverse(values);
    Numbers position = mode;
    for (int step = 1; step <= 34 && values.back() > top - 15; ++step) {
      points.push_back(position[coordinate] = mode[coordinate] + sign * 2.5 * std::sinh(0.16 * step));
      if (reach.any()) climb(density, position, reach, executor);
      const double value = density.evaluate(position.data(), nullptr);
      values.push_back(std::isfinite(value) ? value : top - 50);
    }
  }
  return {points, values};
}

}  // namespace

HeadMap first_head_map(const Layout& layout, const Numbers& centre, double weight) {
  const Index mixed = std::min(layout.first_scale(), most_mixed);
  const double unit = 1 / std::sqrt(1 + weight);
  return {centre, unit * Matrix::Identity(mixed, mixed), Numbers::Constant(layout.head - mixed, unit)};
}

HeadMap whiten(const Layout& layout, const HeadMap& map, Density& density, Executor& executor) {
  HeadMap whitened = map;
  Differences differences(layout, density, executor);
  const Index mixed = map.basis.rows();
  const Responses responses = measure_responses(layout, mixed, density, differences);
  if (mixed > 0 && responses.curvature.allFinite()) mix_coefficients(layout, responses, density, whitened);
  for (Index k = 0; k < map.units.size(); ++k) {
    const double curvature = std::abs(differences.along(mixed + k)[mixed + k]);
    if (std::isfinite(curvature)) whitened.units[k] = std::min(map.units[k] / std::sqrt(curvature), 1.0);
  }
  return whitened;
}

std::vector<std::pair<Index, Warp>> find_warps(const Layout& layout, const HeadMap& map, Density& density,
                                               const Numbers& mode, Executor& executor) {
  std::vector<std::pair<Index, Warp>> warps;
  Numbers reach = Numbers::Zero(layout.dimension);
  const std::size_t scales = layout.head - layout.first_scale();
  if (scales <= most_profiled) reach.segment(layout.first_scale(), scales).setConstant(3);
  for (std::size_t k = layout.first_scale(); k < layout.head && warps.size() < most_warps; ++k) {
    executor.check_interrupt();
    if (map.units[k - map.basis.rows()] > least_warped_unit)
      warps.emplace_back(k, warp_along(density, mode, k, reach, executor));
  }
  return warps;
}

}  // namespace halfturn::multilevel
