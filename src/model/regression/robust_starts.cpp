// Least trimmed squares on a subsample, by concentration steps (Rousseeuw and Van Driessen 2006).
#include "model/regression/robust_starts.hpp"

#include <algorithm>
#include <cmath>

#include "base/collective.hpp"
#include "base/iota.hpp"
#include "base/linear_algebra.hpp"
#include "model/regression/special.hpp"

namespace halfturn::regression {
namespace {

constexpr std::size_t max_coefficient_count = 1000;
constexpr std::size_t min_sample_size = 400;
constexpr std::size_t rows_per_coefficient = 8;
/// With more coefficients, a random subset of as many rows is seldom free of outliers.
constexpr Index max_elemental_size = 30;
constexpr int elemental_subset_count = 200;
constexpr std::size_t refined_subset_count = 4;
constexpr int max_concentration_steps = 10;
constexpr std::size_t max_start_count = 4;
/// With more coefficients, the concentration steps from split samples would cost as much as the fit.
constexpr Index max_split_size = 150;

using RowIndices = std::vector<Index>;

/// Evenly spread rows of positive weight, one in each column: the standardised predictors, then the response.
Matrix sample_rows(const Design& design, const Observations& data, std::span<const Scaling> scaling) {
  Team& team = *design.team;
  const std::size_t first_slope = design.intercept ? 1 : 0;
  const std::size_t width = first_slope + scaling.size() + 1;
  const auto own_count =
      static_cast<std::size_t>(std::ranges::count_if(data.weights, [](double w) { return w > 0; }));
  const std::size_t count = total(team, own_count);
  const std::size_t size = std::min(count, std::max(min_sample_size, rows_per_coefficient * width));
  std::vector<double> cells;
  for (std::size_t row = 0, rank = total_before(team, own_count); row < design.rows; ++row) {
    if (data.weights[row] == 0) continue;
    // One row of each of `size` strata, at a random offset, since tables are often periodic.
    const std::size_t stratum = ((rank + 1) * size - 1) / count;
    const std::size_t begin = stratum * count / size;
    const std::size_t length = (stratum + 1) * count / size - begin;
    if (rank++ != begin + make_key(0, stratum, 0) % length) continue;
    cells.resize(cells.size() + width);
    double* slopes = &cells[cells.size() - width + first_slope];
    for (const DenseColumn& column : design.dense) slopes[column.column] = column.values[row];
    for (const IndexedColumns& block : design.indexed) {
      if (block.index[row] < block.width)
        slopes[block.first + block.index[row]] = block.values.empty() ? 1 : block.values[row];
    }
    for (std::size_t j = 0; j < scaling.size(); ++j)
      slopes[j] = (slopes[j] - scaling[j].centre) / scaling[j].spread;
    if (design.intercept) slopes[-1] = 1;
    cells.back() = data.response[row];
  }
  cells = gather_all(team, std::move(cells));
  return Eigen::Map<const Matrix>(cells.data(), width, cells.size() / width);
}

/// The indices of the `count` smallest values, of which the last is the largest.
RowIndices select_smallest(const Vector& values, Index count) {
  RowIndices indices(values.size());
  fill_consecutive(indices, 0);
  std::ranges::nth_element(indices, indices.begin() + count - 1, {}, [&](Index k) { return values[k]; });
  indices.resize(count);
  return indices;
}

double get_median(const Vector& values) {
  return values[select_smallest(values, values.size() / 2 + 1).back()];
}

/// The log-likelihood where all rows are predicted to be the most frequent response, at the best nu, plus the
/// log volume of `coefficient_count` coefficients. The response is rounded to the smallest gap between its
/// values, which bounds how narrow a spike it can support.
double estimate_tie_log_mass(Vector response, std::size_t coefficient_count, const Observations& data) {
  std::ranges::sort(response);
  double gap = INFINITY;
  double most_frequent = 0;
  std::size_t tie_count = 0;
  for (Index first = 0, last = 0; first < response.size(); first = last) {
    while (last < response.size() && response[last] - response[first] <= data.resolution()) ++last;
    if (last < response.size()) gap = std::min(gap, response[last] - response[first]);
    if (last - first <= tie_count) continue;
    tie_count = last - first;
    most_frequent = response[first];
  }
  if (tie_count < coefficient_count + 2 || 10 * tie_count < response.size() || std::isinf(gap))
    return -INFINITY;
  const double sigma = std::max(gap / 3, 1e3 * data.resolution());
  const Eigen::ArrayXd squares = ((response.array() - most_frequent) / sigma).square();
  double best = -INFINITY;
  for (int step = -12; step <= 0; ++step) {
    const double nu = std::exp(step / 3.0);
    best = std::max(best, log_gamma((nu + 1) / 2).value - log_gamma(nu / 2).value - std::log(nu) / 2 -
                              std::log(sigma) - (nu + 1) / 2 * (squares / nu).log1p().mean());
  }
  return data.weight * best +
         static_cast<double>(coefficient_count) * std::log(sigma / std::sqrt(data.weight));
}

struct TrimmedFit {
  Vector coefficients;
  RowIndices closest;  ///< The half of the rows with the smallest residuals.
  double scale = 0;    ///< The root mean square of those residuals.
};

class TrimmedRegression {
 public:
  explicit TrimmedRegression(Matrix sample)
      : sample_(std::move(sample)),
        size_(sample_.rows() - 1),
        kept_count_((sample_.cols() + size_ + 1) / 2) {}

  std::vector<TrimmedFit> fit_all(Executor& executor) const {
    std::vector<TrimmedFit> fits = fit_elemental_subsets();
    for (const Index variable_count : {size_, size_ + 1})
      fits.push_back(fit(select_central_rows(variable_count)));
    add_split_fits(fits);
    for (TrimmedFit& current : fits) {
      for (int step = 0; step < max_concentration_steps; ++step) {
        executor.check_interrupt();
        const double previous = current.scale;
        current = fit(current.closest);
        if (!(current.scale < 0.99 * previous)) break;
      }
    }
    std::erase_if(fits, [](const TrimmedFit& each) { return !std::isfinite(each.scale); });
    std::ranges::stable_sort(fits, {}, &TrimmedFit::scale);
    return fits;
  }

  /// Whether the two fits differ by more than their scatter on a quarter of the rows.
  bool are_distinct(const TrimmedFit& one, const TrimmedFit& other) const {
    const Vector gaps = sample_.topRows(size_).transpose() * Vector(one.coefficients - other.coefficients);
    return 4 * (gaps.array().abs() > 4 * std::min(one.scale, other.scale)).count() > gaps.size();
  }

 private:
  /// Least squares, with a ridge that only decides coefficients of which these rows say nothing.
  TrimmedFit fit(const RowIndices& rows) const {
    Matrix gram = outer_square(sample_(Eigen::all, rows));
    gram.diagonal().array() = (1 + 1e-12) * gram.diagonal().array() + 1e-24;
    const std::optional<Matrix> factor = cholesky(gram.topLeftCorner(size_, size_));
    Vector coefficients = Eigen::VectorXd::Zero(size_);
    if (factor) {
      const Matrix inverse = invert_upper(*factor);
      coefficients = inverse * Vector(inverse.transpose() * gram.col(size_).head(size_));
    }
    const Vector squares =
        (sample_.row(size_).transpose() - sample_.topRows(size_).transpose() * coefficients).array().square();
    RowIndices closest = select_smallest(squares, kept_count_);
    const double scale = std::sqrt(squares(closest).mean());
    return {std::move(coefficients), std::move(closest), scale};
  }

  std::vector<TrimmedFit> fit_elemental_subsets() const {
    if (size_ > max_elemental_size) return {};
    Random random(1);
    RowIndices order(sample_.cols());
    fill_consecutive(order, 0);
    std::vector<TrimmedFit> fits;
    for (int subset = 0; subset < elemental_subset_count; ++subset) {
      for (Index k = 0; k <= size_; ++k)
        std::swap(order[k], order[k + static_cast<Index>(random.uniform() * (sample_.cols() - k))]);
      fits.push_back(fit({order.begin(), order.begin() + size_ + 1}));
    }
    std::ranges::stable_sort(fits, {}, &TrimmedFit::scale);
    fits.resize(refined_subset_count);
    return fits;
  }

  /// A tight cluster of outliers looks central, and spoils nearly every random subset. But along any
  /// direction it lies on one side of the median, so one of the two halves is free of it.
  void add_split_fits(std::vector<TrimmedFit>& fits) const {
    RowIndices all(sample_.cols());
    fill_consecutive(all, 0);
    const Vector least_squares = fits.emplace_back(fit(all)).coefficients;
    if (size_ > max_split_size) return;
    const Matrix centred = sample_.colwise() - sample_.rowwise().mean();
    const Matrix axes = decompose_symmetric(outer_square(centred)).vectors;
    const Vector response = sample_.row(size_).transpose();
    const Vector residuals = response - sample_.topRows(size_).transpose() * least_squares;
    const Index half = std::max(size_ + 2, sample_.cols() / 2);
    for (const Vector& scores : {response, residuals, Vector(centred.transpose() * axes.col(size_))}) {
      for (const double sign : {1, -1}) fits.push_back(fit(select_smallest(sign * scores, half)));
    }
  }

  /// The rows nearest to the medians of the first `variable_count` variables, in median absolute deviations.
  RowIndices select_central_rows(Index variable_count) const {
    Vector distances = Eigen::VectorXd::Zero(sample_.cols());
    for (Index j = 0; j < variable_count; ++j) {
      const Vector values = sample_.row(j).transpose();
      const Vector deviations = (values.array() - get_median(values)).abs();
      if (const double typical = get_median(deviations); typical > 0)
        distances += (deviations / typical).cwiseAbs2();
    }
    return select_smallest(distances, kept_count_);
  }

  Matrix sample_;
  Index size_;  ///< The number of coefficients.
  Index kept_count_;
};

}  // namespace

RobustStarts find_robust_starts(const Design& design, const Observations& data,
                                std::span<const Scaling> scaling, const Vector& guess, Executor& executor) {
  const std::size_t size = (design.intercept ? 1 : 0) + scaling.size();
  if (size == 0 || size > max_coefficient_count) return {};
  Matrix sample = sample_rows(design, data, scaling);
  if (sample.cols() < size + 4) return {};
  const double tie_log_mass =
      design.intercept ? estimate_tie_log_mass(sample.row(size).transpose(), size, data) : -INFINITY;
  const TrimmedRegression regression(std::move(sample));
  std::vector<TrimmedFit> distinct;
  std::vector<Vector> starts;
  for (TrimmedFit& fit : regression.fit_all(executor)) {
    const auto differs = [&](const TrimmedFit& other) { return regression.are_distinct(fit, other); };
    if (starts.size() == max_start_count || !std::ranges::all_of(distinct, differs)) continue;
    Vector& start = starts.emplace_back(guess);
    start.head(size) = fit.coefficients;
    // The central half of a normal distribution has 0.38 of its sd.
    start[size] = std::log(std::max(fit.scale / 0.38, 1e6 * data.resolution()));
    start[size + 1] = std::log(3);
    distinct.push_back(std::move(fit));
  }
  return {std::move(starts), tie_log_mass};
}

}  // namespace halfturn::regression
