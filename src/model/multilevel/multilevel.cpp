// Puts the problem together, and offers it to the samplers as a model.
#include "model/multilevel/multilevel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "base/collective.hpp"
#include "model/multilevel/modes.hpp"
#include "model/multilevel/output.hpp"
#include "model/regression/notes.hpp"

namespace halfturn::multilevel {
namespace {

using regression::FamilyName;
using regression::Observations;
using regression::Regression;

/// Each point that waits for the team's sums takes a Density of its own.
constexpr std::size_t most_points_in_round = 16;

bool calls_team(const Problem& problem, const Coordinates& coordinates) {
  return problem.rows.team().size() > 1 && !coordinates.statistics;
}

class MultilevelEvaluator final : public Evaluator {
 public:
  MultilevelEvaluator(const Problem& problem, const Coordinates& coordinates,
                      const regression::Parameters& parameters, Executor& executor)
      : problem_(problem),
        layout_(problem.rows.layout),
        coordinates_(coordinates),
        parameters_(parameters),
        executor_(executor),
        round_size_(calls_team(problem, coordinates) ? most_points_in_round : 1),
        density_(densities_.emplace_back(problem, coordinates, executor)) {}

  void evaluate(const Batch& batch) override {
    for (std::size_t first = 0; first < batch.size; first += round_size_)
      evaluate_round(batch, first, std::min(round_size_, batch.size - first));
  }

  void report(std::span<const double> positions, std::span<const std::uint64_t> seeds,
              std::span<double> rows) override {
    const regression::Standardization& standardization = parameters_.standardization();
    for (std::size_t draw = 0; draw < seeds.size(); ++draw) {
      const std::span<double> row = rows.subspan(draw * layout_.outputs, layout_.outputs);
      Random random(seeds[draw]);
      density_.move_to(&positions[draw * layout_.dimension], &random);
      parameters_.report(span_of(density_.parameters()), seeds.subspan(draw, 1),
                         row.first(layout_.first_cor));
      for (const Covariance& covariance : density_.covariances()) covariance.report(row);
      for (const Factor& factor : layout_.factors) {
        for (std::size_t k = 0; k < factor.effects; ++k) {
          View(&row[factor.first_output + k * factor.levels], factor.levels) =
              standardization.unit / standardization.effects[factor.grouping].spreads[k] *
              density_.terms().segment(factor.first_slot + k * factor.stride, factor.levels);
        }
      }
      uncentre_effects(layout_, parameters_, row);
    }
  }

 private:
  void evaluate_round(const Batch& batch, std::size_t first, std::size_t count) {
    const auto offset = [&](std::size_t k) { return (first + k) * layout_.dimension; };
    while (densities_.size() < count) densities_.emplace_back(problem_, coordinates_, executor_);
    std::array<Score*, most_points_in_round> scores;
    for (std::size_t k = 0; k < count; ++k) scores[k] = densities_[k].begin(&batch.positions[offset(k)]);
    if (round_size_ > 1) add_up(problem_.rows.team(), std::span(scores).first(count));
    const bool wants_value = !batch.log_densities.empty();
    for (std::size_t k = 0; k < count; ++k) {
      double* const gradient = batch.gradients.empty() ? nullptr : &batch.gradients[offset(k)];
      const double value = densities_[k].finish(&batch.positions[offset(k)], gradient, wants_value);
      if (wants_value) batch.log_densities[first + k] = value;
    }
  }

  const Problem& problem_;
  const Layout& layout_;
  const Coordinates& coordinates_;
  const regression::Parameters& parameters_;
  Executor& executor_;
  std::size_t round_size_;
  std::deque<Density> densities_;
  Density& density_;  ///< The first.
};

class Multilevel final : public Model, public HasGuess {
 public:
  Multilevel(Regression regression, Problem problem, std::vector<Column> columns, Start start)
      : regression_(std::move(regression)),
        problem_(std::move(problem)),
        columns_(std::move(columns)),
        start_(std::move(start)) {}

  std::size_t dimension() const override { return problem_.rows.layout.dimension; }
  std::vector<Column> columns() const override { return columns_; }
  Description describe() const override { return regression_.description; }
  void guess(std::span<double> position) const override { view(position) = start_.position; }
  bool is_guess_in_dominant_mode() const override { return regression_.guess_is_dominant_mode; }

  std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const override {
    return std::make_unique<MultilevelEvaluator>(problem_, start_.coordinates, regression_.parameters,
                                                 executor);
  }

  Traits traits() const override {
    const Coordinates& coordinates = start_.coordinates;
    const auto& statistics = coordinates.statistics;
    double cost =
        300 + 0.25 * coordinates.head.basis.size() +
        (statistics ? 0.12 * statistics->gram.size() + statistics->anchor.size() : problem_.rows.cost());
    for (std::size_t index = 0; index < coordinates.levels.size(); ++index) {
      const Factor& factor = problem_.rows.layout.factors[index];
      const double products = (statistics ? 2 : 1) * (factor.integrated ? 1 : 2);
      cost += products * coordinates.levels[index].information->earlier.cost() +
              factor.slots() * (3.0 + factor.effects * factor.effects);
    }
    return {.concurrent = !calls_team(problem_, coordinates), .gradient_cost = cost};
  }

  /// The coefficients share their coordinates, so those that are left out start at the guess if any is given.
  std::vector<double> unconstrain(std::string_view json) const override {
    const Layout& layout = problem_.rows.layout;
    const std::vector<double> given = regression_.parameters.unconstrain(json);
    const auto missing = view(std::span(given)).array().isNaN();
    Density density(problem_, start_.coordinates, serial_executor());
    density.move_to(start_.position.data());
    Numbers head = density.head();
    head.head(layout.first_cor) = missing.select(density.parameters(), view(std::span(given)));
    problem_.cutpoints.unconstrain(span_of(head));
    std::vector<double> position(layout.dimension, NAN);
    density.invert(head, position.data());
    const bool has_coefficient = !missing.head(layout.first_scale()).all();
    for (std::size_t k = 0; k < layout.head; ++k) {
      const bool fixed = k < layout.first_scale() ? has_coefficient : k < layout.first_cor && !missing[k];
      if (!fixed) position[k] = NAN;
    }
    return position;
  }

 private:
  Regression regression_;
  Problem problem_;
  std::vector<Column> columns_;
  Start start_;
};

/// Of the column that an effect multiplies.
double get_root_mean_square(const std::vector<double>& values, const Problem& problem) {
  Team& team = problem.rows.team();
  if (!any(team, !values.empty())) return 1;
  const double row_count = problem.rows.likelihood->team_rows();
  // The rounding of stableNorm() depends on the address of the values, and a standardised column cannot
  // overflow.
  if (problem.revision > 1)
    return std::sqrt(total(team, std::inner_product(values.begin(), values.end(), values.begin(), 0.0)) /
                     row_count);
  const std::vector<double> norms =
      gather_each(team, values.empty() ? 0 : view(std::span(values)).stableNorm());
  return view(std::span(norms)).stableNorm() / std::sqrt(row_count);
}

/// An sd at which an effect on a column of this size moves the predictor by about a half, unless its prior is
/// narrower.
double guess_log_sd(double size, const regression::Prior& prior) {
  return std::log(std::min(
      0.5 / size, std::abs(prior.location) + prior.scale * (prior.needs_positive() ? prior.shape : 1)));
}

/// Adds the cutpoints and the sds to a guess of the coefficients and the family's scales.
void complete_guess(const Problem& problem, double offset, Vector& guess) {
  const Layout& layout = problem.rows.layout;
  problem.cutpoints.guess(offset, guess.span());
  for (const Factor& factor : layout.factors) {
    for (std::size_t k = 0; k < factor.effects; ++k) {
      guess[factor.first_sd + k] =
          guess_log_sd(get_root_mean_square(problem.rows.groups[factor.grouping].values[k], problem),
                       problem.prior.scales()[factor.first_sd + k - layout.first_scale()]);
    }
  }
}

Problem make_problem(const Regression& regression, Design& design, Observations data,
                     regression::FamilyChoice family, Executor& executor) {
  Problem problem{
      .family = family, .prior = regression.prior, .concentration = regression.parameters.concentration()};
  problem.revision = regression.parameters.standardization().revision;
  if (family.name == FamilyName::ordinal) problem.cutpoints = Cutpoints(design, data);
  std::vector<regression::Scaling> scaling = regression.parameters.sampled_scaling();
  scaling.resize(design.columns.size());
  Rows& rows = problem.rows;
  rows.softmax = data.unordered = family.name == FamilyName::categorical;
  rows.likelihood = std::make_unique<Likelihood>(design, scaling, std::move(data), family, executor);
  rows.layout = {.predictors = regression.parameters.predictors(),
                 .coefficients = rows.likelihood->coefficients(),
                 .scales = family.scale_names().size(),
                 .stored_columns = rows.likelihood->matrix().columns()};
  rows.layout.place(design.groupings, family.name == FamilyName::gaussian);
  for (Grouping& grouping : design.groupings) rows.groups.emplace_back(grouping, rows.padded_count());
  return problem;
}

}  // namespace

std::unique_ptr<Model> make_multilevel(Regression& regression, regression::SearchProblem search,
                                       Design& design, Observations data, Executor& executor) {
  const regression::FamilyChoice family = search.family;
  const double offset =
      total(*design.team, std::accumulate(data.offset.begin(), data.offset.end(), 0.0)) / design.team_rows;
  regression::note_groups(design, family);
  Problem problem = make_problem(regression, design, std::move(data), family, executor);
  regression.description.notes = std::move(design.notes);
  std::vector<Column> columns =
      describe_groups(problem.rows.layout, design, regression.parameters, regression.description);
  for (Vector& guess : search.starts) complete_guess(problem, offset, guess);
  Start start = choose_coordinates(problem, search, regression.description.warnings, executor);
  regression.guess_is_dominant_mode = start.converged;
  return std::make_unique<Multilevel>(std::move(regression), std::move(problem), std::move(columns),
                                      std::move(start));
}

}  // namespace halfturn::multilevel
