// A gaussian regression from its sufficient statistics, in coordinates that follow sigma.
//
// Take a normal working prior for the coefficients, and axes v along which it is standard normal and the sum
// of squared residuals is r + sum of l (v - f)^2. Given sigma, each v is then normal, with variance k =
// sigma^2 / (sigma^2 + l) and mean (1 - k) f. A position holds the standard scores of the v, and log sigma.
// That leaves no funnel, however few the rows, and no cancellation, however close the fit. Where the real
// prior is another, its ratio to the working prior joins the density.
#include <algorithm>
#include <cmath>

#include "base/linear_algebra.hpp"
#include "halfturn/error.hpp"
#include "model/regression/newton.hpp"
#include "model/regression/partial.hpp"
#include "model/regression/posterior.hpp"

namespace halfturn::regression {
namespace {

using Strip = simd::Strip<double>;

struct Statistics {
  Vector origin;        ///< The working prior's locations.
  Vector scales;        ///< Its scales.
  Matrix rotation;      ///< The coefficients are origin + scales * (rotation * v).
  Vector stiffness;     ///< l, padded with zeros for vector loads.
  Vector fit;           ///< f, likewise.
  double residual = 0;  ///< r
  double weight = 0;    ///< The rows' weights, added up.
  bool corrected = false;

  Index size() const { return origin.size(); }
  Vector coefficients(const Vector& v) const { return origin + scales.cwiseProduct(Vector(rotation * v)); }
  /// The gradient in v, from that in the coefficients.
  Vector pull_back(const Vector& gradient) const {
    return rotation.transpose() * Vector(scales.cwiseProduct(gradient));
  }

  /// k, from the last coordinate of a position.
  Vector variances(double log_sigma) const {
    const double square = std::exp(2 * log_sigma);
    return square / (square + stiffness.head(size()).array());
  }

  Vector axes_of(const Vector& scores, const Vector& k) const {
    return (1 - k.array()) * fit.head(size()).array() + k.array().sqrt() * scores.array();
  }

  /// Replaces coefficients by their standard scores. A NaN stands for the conditional mean.
  void to_scores(View values, double log_sigma) const {
    const Vector k = variances(log_sigma);
    const Vector mean = axes_of(Eigen::VectorXd::Zero(size()), k);
    const Vector away = values.array().isNaN().select(0, values - coefficients(mean));
    values = pull_back(away.array() / scales.array().square()).array() / k.array().sqrt();
  }

  /// The parameters' marginals, given those of independent axes v and of log sigma.
  Marginals to_marginals(const Vector& means, const Vector& axis_variances, double log_sigma,
                         double sd) const {
    Marginals marginals{Vector(size() + 1), Vector(size() + 1)};
    marginals.means << coefficients(means), log_sigma;
    marginals.sds << scales.cwiseProduct((rotation.cwiseAbs2() * axis_variances).cwiseSqrt()), sd;
    return marginals;
  }

  /// The density of log sigma with the coefficients integrated out, less its prior.
  Slope<> marginal(double log_sigma) const {
    const double square = std::exp(2 * log_sigma);
    Slope<Strip> total;
    for (Index j = 0; j < fit.size(); j += Strip::size) {
      const Strip l = Strip::load(stiffness.data() + j);
      const Strip f = Strip::load(fit.data() + j);
      const Strip k = square / (square + l);
      const Strip share = l / (square + l);
      total.value += log(k) - share * f * f;
      total.derivative += share * (k * f * f + 1);
    }
    return {(sum(total.value) - residual / square) / 2 - weight * log_sigma,
            sum(total.derivative) + residual / square - weight};
  }
};

class GaussianEvaluator final : public Evaluator {
 public:
  GaussianEvaluator(const Regression& regression, const Statistics& statistics)
      : regression_(regression), statistics_(statistics) {}

  void evaluate(const Batch& batch) override {
    const Index size = statistics_.size();
    for (std::size_t i = 0; i < batch.size; ++i) {
      const Vector scores = view(batch.positions.subspan(i * (size + 1), size));
      const double log_sigma = batch.positions[i * (size + 1) + size];
      const Slope<> data = statistics_.marginal(log_sigma);
      const Slope<> prior = regression_.prior.scales()[0].log_density_of_log(log_sigma);
      Vector gradient(size + 1);
      gradient.head(size) = -scores;
      gradient[size] = data.derivative + prior.derivative;
      double value = data.value + prior.value - scores.squaredNorm() / 2;
      if (statistics_.corrected) value += correct(scores, log_sigma, gradient);
      if (!batch.log_densities.empty())
        batch.log_densities[i] = std::abs(log_sigma) < 150 ? value : -INFINITY;
      if (!batch.gradients.empty()) view(batch.gradients.subspan(i * (size + 1), size + 1)) = gradient;
    }
  }

  void report(std::span<const double> positions, std::span<const std::uint64_t> seeds,
              std::span<double> rows) override {
    const Index size = statistics_.size();
    std::vector<double> plain(positions.begin(), positions.end());
    for (std::size_t first = 0; first < plain.size(); first += size + 1) {
      View draw(&plain[first], size);
      draw = statistics_.coefficients(statistics_.axes_of(draw, statistics_.variances(plain[first + size])));
    }
    regression_.parameters.report(plain, seeds, rows);
  }

 private:
  /// Returns the log of the real prior over the working one, and adds its gradient.
  double correct(const Vector& scores, double log_sigma, Vector& gradient) const {
    const Index size = statistics_.size();
    const Vector k = statistics_.variances(log_sigma);
    const Vector v = statistics_.axes_of(scores, k);
    Vector slopes = statistics_.coefficients(v);
    double value = v.squaredNorm() / 2;
    for (Index j = 0; j < size; ++j) {
      const Slope<> term = regression_.prior.coefficients()[j].log_density(slopes[j]);
      value += term.value;
      slopes[j] = term.derivative;
    }
    const Vector pull = statistics_.pull_back(slopes) + v;
    const auto root = k.array().sqrt();
    gradient.head(size).array() += root * pull.array();
    gradient[size] += (pull.array() * (1 - k.array()) *
                       (root * scores.array() - 2 * k.array() * statistics_.fit.head(size).array()))
                          .sum();
    return value;
  }

  const Regression& regression_;
  const Statistics& statistics_;
};

class GaussianPosterior final : public Posterior {
 public:
  GaussianPosterior(Regression regression, Statistics statistics)
      : Posterior(std::move(regression)), statistics_(std::move(statistics)) {}

  std::unique_ptr<Evaluator> make_evaluator(Executor& /*executor*/) const override {
    return std::make_unique<GaussianEvaluator>(regression_, statistics_);
  }

  Traits traits() const override {
    const auto size = static_cast<double>(dimension());
    return {.gradient_cost = 60 + size * (statistics_.corrected ? 15 + 0.1 * size : 1)};
  }

  std::vector<double> unconstrain(std::string_view json) const override {
    std::vector<double> position = regression_.parameters.unconstrain(json);
    View given(position.data(), statistics_.size());
    if (given.array().isNaN().all()) return position;
    // Every coordinate depends on every parameter, so those left free take typical values.
    if (std::isnan(position.back())) position.back() = regression_.guess.back();
    statistics_.to_scores(given, position.back());
    return position;
  }

  void hessian(std::span<const double> position, std::span<double> matrix,
               Executor& executor) const override {
    Eigen::Map<Matrix>(matrix.data(), dimension(), dimension()).setIdentity();
    fill_hessian_by_differences(*this, position, statistics_.corrected ? 0 : statistics_.size(), matrix,
                                executor);
  }

  double hessian_cost() const override {
    return statistics_.corrected ? 2.0 * dimension() : 3 + 0.1 * dimension();
  }

 private:
  Statistics statistics_;
};

/// The working prior is the real one if that is normal and not so wide as to drown the others in rounding. A
/// heavy-tailed prior gets a wide one, because the data may lie far out in its tails.
Statistics working_prior(const JointPrior& joint) {
  const std::span<const Prior> priors = joint.coefficients();
  Statistics statistics{.origin = Vector(priors.size()), .scales = Vector(priors.size())};
  for (std::size_t j = 0; j < priors.size(); ++j) {
    const Prior& prior = priors[j];
    statistics.origin[j] = prior.location;
    statistics.scales[j] = std::clamp(prior.scale, prior.is_normal() ? 0.0 : 2.5, 100.0);
    statistics.corrected |= !prior.is_normal() || statistics.scales[j] != prior.scale;
  }
  return statistics;
}

/// Least squares by Newton steps on the rows themselves, each of which refines the last. Returns the slope
/// that is left along each axis, at a sigma of 1.
Vector fit_least_squares(Statistics& statistics, const Likelihood& likelihood, Executor& executor) {
  const Index size = statistics.size();
  const auto evaluator = likelihood.make_evaluator(executor);
  const auto stiffness = statistics.stiffness.head(size).array();
  Vector position = Eigen::VectorXd::Zero(size + 1);
  Vector gradient(size + 1);
  Vector slopes;
  for (int step = 0; step < 8; ++step) {
    position.head(size) = statistics.coefficients(statistics.fit.head(size));
    double value = 0;
    evaluator->evaluate({1, position.span(), {&value, 1}, gradient.span()});
    statistics.residual = -2 * value;
    slopes = statistics.pull_back(gradient.head(size));
    const Vector move = (stiffness > 0).select(slopes.array() / stiffness, 0);
    if ((stiffness * move.array().square()).sum() * statistics.weight <= 1e-12 * statistics.residual) break;
    statistics.fit.head(size) += move;
  }
  return slopes;
}

/// The most that eigenvalues wrong by `rounding` could move a posterior mean, in standard deviations. An axis
/// whose eigenvalue is lost altogether loses its slope too.
double rounding_shift(const Statistics& statistics, const Vector& slopes, double rounding, double variance) {
  const auto stiffness = statistics.stiffness.head(statistics.size()).array();
  const Vector precisions = variance + stiffness;
  const Vector missed =
      (stiffness > 0)
          .select(rounding * variance * statistics.fit.head(statistics.size()).array() / precisions.array(),
                  slopes.array());
  return (missed.array().abs() / (variance * precisions.array()).sqrt()).maxCoeff();
}

/// Under normal priors the modes are those of log sigma's marginal. It changes shape over about 1 in log
/// sigma, between the residual sd of least squares, that at the prior's centre, and the mode of sigma's
/// prior.
std::vector<LocalMode> scan_marginal(const Statistics& statistics, const Prior& prior, double variance) {
  constexpr double grid_step = 0.1;
  constexpr double margin = 8;
  const auto evaluate = [&](double log_sigma) {
    const Slope<> data = statistics.marginal(log_sigma);
    const Slope<> own = prior.log_density_of_log(log_sigma);
    return Slope<>{data.value + own.value, data.derivative + own.derivative};
  };
  const double squares = statistics.residual + statistics.stiffness.dot(statistics.fit.cwiseAbs2());
  const auto [lowest, highest] = std::minmax(
      {std::log(variance) / 2, std::log(squares / statistics.weight) / 2, prior.get_mode_of_log()});
  const auto step_count = static_cast<int>(std::min(highest - lowest + 2 * margin, 300.0) / grid_step);
  std::vector<LocalMode> modes;
  bool was_rising = false;
  for (int step = 0; step < step_count; ++step) {
    double high = lowest - margin + step * grid_step;
    const bool is_rising = evaluate(high).derivative > 0;
    if (!std::exchange(was_rising, is_rising) || is_rising) continue;
    double low = high - grid_step;
    while (high - low > 1e-7) (evaluate((low + high) / 2).derivative > 0 ? low : high) = (low + high) / 2;
    const double sd = std::sqrt((high - low) / (evaluate(low).derivative - evaluate(high).derivative));
    const Vector k = statistics.variances(low);
    const Vector means = statistics.axes_of(Eigen::VectorXd::Zero(statistics.size()), k);
    modes.push_back({statistics.to_marginals(means, k, low, sd), evaluate(low).value + std::log(sd), true});
  }
  return modes;
}

SearchResult compare_marginal_modes(const SearchProblem& search, const Statistics& statistics,
                                    const Prior& prior, double variance) {
  const std::vector<LocalMode> modes = scan_marginal(statistics, prior, variance);
  if (modes.empty()) return {};
  // An axis of which the rows say nothing gets a very large variance.
  const Vector variances =
      variance / statistics.stiffness.head(statistics.size()).array().max(1e-12 * variance);
  const double sd = 1 / std::sqrt(2 * std::max(search.get_residual_freedom(), 1.0));
  return compare_modes(
      search, modes,
      statistics.to_marginals(statistics.fit.head(statistics.size()), variances, std::log(variance) / 2, sd));
}

}  // namespace

std::unique_ptr<Model> make_gaussian_posterior(Regression& regression, const SearchProblem* search,
                                               const Likelihood& likelihood, std::span<const double> gram,
                                               double weight, double resolution, Executor& executor) {
  Statistics statistics = working_prior(regression.prior);
  const Index size = statistics.size();
  const auto scales = statistics.scales.asDiagonal();
  Spectrum spectrum =
      decompose_symmetric(scales * Eigen::Map<const Matrix>(gram.data(), size, size) * scales);
  const double largest = spectrum.values.maxCoeff();
  statistics.rotation = std::move(spectrum.vectors);
  statistics.weight = weight;
  statistics.fit = statistics.stiffness = Eigen::VectorXd::Zero(round_up(size, Strip::size));
  statistics.stiffness.head(size) = (spectrum.values.array() > 1e-14 * largest).select(spectrum.values, 0);
  const Vector slopes = fit_least_squares(statistics, likelihood, executor);

  const double freedom = weight - (statistics.stiffness.array() > 0).count();
  const double variance = freedom >= 1 ? statistics.residual / freedom : 1;
  if (freedom >= 1 && std::sqrt(variance) < resolution) {
    throw InputError(
        "The predictors fit the response exactly, so sigma has no proper posterior. Check that none of them "
        "is computed from the response.");
  }
  // The eigenvalues are known to about 1e-15 of the largest, which must not matter beside the others or
  // sigma.
  const double least_precision = spectrum.values.minCoeff() + variance;
  if (least_precision < 1e-11 * largest ||
      rounding_shift(statistics, slopes, 1e-15 * largest, variance) > 2e-3)
    return nullptr;
  regression.guess.assign(size, 0);
  regression.guess.push_back(std::log(variance) / 2);
  if (search != nullptr) {
    adopt_mode(regression,
               !statistics.corrected
                   ? compare_marginal_modes(*search, statistics, regression.prior.scales()[0], variance)
                   : search_modes(*search, make_newton_optimizer(*search, likelihood, executor)));
  }
  if (regression.guess_is_dominant_mode)
    statistics.to_scores(View(regression.guess.data(), size), regression.guess.back());
  return std::make_unique<GaussianPosterior>(std::move(regression), std::move(statistics));
}

}  // namespace halfturn::regression
