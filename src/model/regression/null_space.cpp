// Conjugate gradients minimise |X v| from a random v, which leaves the projection of v on the null space of
// X. An iteration is one pass over the stored columns. The result is verified, so slow convergence can hide a
// dependency but never report a false one.
#include "model/regression/null_space.hpp"

#include <algorithm>
#include <cmath>

#include "base/collective.hpp"
#include "base/vector.hpp"
#include "halfturn/random.hpp"

namespace halfturn::regression {
namespace {

/// Both products of a block of rows use the cache.
constexpr std::size_t block_row_count = 512;
/// As in the Cholesky factorisation that smaller designs get.
constexpr double max_null_eigenvalue = 1e-11;
/// The projection of a standard normal vector on a null direction is smaller with probability 1e-4.
constexpr double min_null_norm = 1e-4;

/// The Gram matrix of the columns, centred if there is an intercept, and scaled to unit norm.
class GramOperator {
 public:
  GramOperator(const Design& design, std::span<const double> weights, bool has_intercept)
      : design_(design), weights_(weights), centers_(design.columns.size()), scales_(design.columns.size()) {
    for (Index index = 0; index < scales_.size(); ++index) {
      const DesignColumn& column = design.columns[index];
      const double spread = has_intercept ? column.sd : std::hypot(column.sd, column.mean);
      centers_[index] = has_intercept ? column.mean : 0;
      scales_[index] = spread > 0 ? 1 / (spread * std::sqrt(design.team_rows)) : 0;
    }
  }

  const Eigen::VectorXd& get_scales() const { return scales_; }

  /// Sets `product` to X'X `vector`, and returns |X `vector`|^2.
  double multiply(const Eigen::VectorXd& vector, Eigen::VectorXd& product) const {
    const Eigen::VectorXd coefficients = vector.cwiseProduct(scales_);
    double indexed_center = 0;
    for (const IndexedColumns& block : design_.indexed)
      indexed_center +=
          coefficients.segment(block.first, block.width).dot(centers_.segment(block.first, block.width));
    // The last two entries are the sum and the sum of squares of X `vector`.
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(vector.size() + 2);
    Eigen::ArrayXd fitted;
    for (std::size_t first = 0; first < design_.rows; first += block_row_count) {
      fitted.setConstant(std::min(block_row_count, design_.rows - first), -indexed_center);
      add_block_product(coefficients, first, fitted, sums);
    }
    design_.team->sum({sums.data(), static_cast<std::size_t>(sums.size())});
    for (const IndexedColumns& block : design_.indexed)
      sums.segment(block.first, block.width) -=
          sums[vector.size()] * centers_.segment(block.first, block.width);
    product = sums.head(vector.size()).cwiseProduct(scales_);
    return sums[vector.size() + 1];
  }

 private:
  void add_block_product(const Eigen::VectorXd& coefficients, std::size_t first, Eigen::ArrayXd& fitted,
                         Eigen::VectorXd& sums) const {
    const auto get_block = [&](std::span<const double> values) {
      return Eigen::Map<const Eigen::ArrayXd>(values.data() + first, fitted.size());
    };
    const auto for_each_indexed_entry = [&](const auto& visit) {
      for (const IndexedColumns& block : design_.indexed) {
        for (Index row = 0; row < fitted.size(); ++row) {
          if (const std::size_t index = block.index[first + row]; index < block.width)
            visit(row, block.first + index, block.values.empty() ? 1 : block.values[first + row]);
        }
      }
    };
    for (const DenseColumn& dense : design_.dense)
      fitted += coefficients[dense.column] * (get_block(dense.values) - centers_[dense.column]);
    for_each_indexed_entry(
        [&](Index row, Index column, double value) { fitted[row] += coefficients[column] * value; });
    fitted = (get_block(weights_) > 0).select(fitted, 0.0);
    for (const DenseColumn& dense : design_.dense)
      sums[dense.column] += (fitted * (get_block(dense.values) - centers_[dense.column])).sum();
    for_each_indexed_entry(
        [&](Index row, Index column, double value) { sums[column] += fitted[row] * value; });
    sums[sums.size() - 2] += fitted.sum();
    sums[sums.size() - 1] += fitted.square().sum();
  }

  const Design& design_;
  std::span<const double> weights_;
  Eigen::VectorXd centers_;
  Eigen::VectorXd scales_;
};

/// Sampling takes tens of thousands of passes. A small design gets more iterations, since they cost little.
std::size_t get_max_iterations(const Design& design) {
  const double entry_count =
      static_cast<double>(design.team_rows) * (design.dense.size() + design.indexed.size());
  return static_cast<std::size_t>(std::clamp(5e8 / entry_count, 200.0, 4000.0));
}

}  // namespace

std::vector<std::size_t> find_collinear_columns(const Design& design, std::span<const double> weights,
                                                bool has_intercept) {
  if (design.columns.size() < 2) return {};
  const GramOperator gram(design, weights, has_intercept);
  Eigen::VectorXd vector(design.columns.size());
  Random random;
  for (Index index = 0; index < vector.size(); ++index)
    vector[index] = gram.get_scales()[index] > 0 ? random.normal() : 0;
  const double tolerance = 1e-24 * vector.squaredNorm();
  Eigen::VectorXd gradient;
  Eigen::VectorXd product;
  gram.multiply(vector, gradient);
  Eigen::VectorXd direction = gradient;
  double squared_norm = gradient.squaredNorm();
  for (std::size_t remaining = get_max_iterations(design); remaining > 0 && squared_norm > tolerance;
       --remaining) {
    const double curvature = gram.multiply(direction, product);
    if (!(curvature > 0)) break;
    vector -= squared_norm / curvature * direction;
    if (vector.norm() < min_null_norm) return {};
    gradient -= squared_norm / curvature * product;
    const double next_squared_norm = gradient.squaredNorm();
    direction = gradient + next_squared_norm / squared_norm * direction;
    squared_norm = next_squared_norm;
  }
  const double squared_residual = gram.multiply(vector, product);
  if (!(squared_residual < max_null_eigenvalue * vector.squaredNorm())) return {};
  // What is left outside the null space is of the order of the residual.
  const double threshold = std::max(1e-6 * vector.cwiseAbs().maxCoeff(), 100 * std::sqrt(squared_residual));
  std::vector<std::size_t> indices;
  for (Index index = 0; index < vector.size(); ++index) {
    if (std::abs(vector[index]) > threshold) indices.push_back(index);
  }
  return indices;
}

}  // namespace halfturn::regression
