// Rounds that expand the likelihood at a point, and climb in the coordinates that the expansion gives.
//
// In those coordinates the mode is near that of the scales' marginal posterior, never in the neck of a
// funnel.
#include "model/multilevel/setup.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/collective.hpp"
#include "model/multilevel/climb.hpp"
#include "model/multilevel/whitening.hpp"

namespace halfturn::multilevel {
namespace {

using regression::FamilyName;

constexpr int most_rounds = 25;
/// A round that gains less log density than this is the last.
constexpr double settled_gain = 0.7;
/// Each takes a pass like that of remaining_information().
constexpr std::size_t most_causes = 4;
/// Away from a mode, the negative curvatures of Student's t can cancel the positive ones.
constexpr double min_curvature_fraction = 0.5;
/// Beyond this many columns, their dense matrix is dearer than the rows.
constexpr std::size_t most_summarised_columns = 1000;

/// The rows' curvatures are `weights` times the family's precision.
struct Weighting {
  Matrix weights;
  double power = 0;
};

class Expander {
 public:
  Expander(const Problem& problem, Executor& executor)
      : problem_(problem),
        rows_(problem.rows),
        layout_(rows_.layout),
        executor_(executor),
        pass_(rows_, executor) {}

  /// The coordinates in which `at`, with these terms, is near 0. The head's map is left out.
  Coordinates expand(Density& at, const Numbers& terms) {
    if (layout_.factors.empty()) return {};
    const Scales scales = scales_of(layout_, at.head());
    if (information_.empty() || !gaussian()) measure(terms, scales);
    Coordinates coordinates{.precision_power = weighting_.power};
    const double precision = std::exp(weighting_.power * scales.log[0]);
    for (std::size_t index = 0; index < layout_.factors.size(); ++index) {
      const Factor& factor = layout_.factors[index];
      if (factor.integrated) {
        add_exact_level(terms, precision, coordinates);
        continue;
      }
      const bool largest = factor.grouping == layout_.factors.back().grouping;
      const Matrix remaining =
          largest ? Matrix()
                  : remaining_information(rows_, weighting_.weights, precision, index, at.covariances());
      coordinates.levels.emplace_back(factor, information_[index], remaining, terms, at.covariances()[index],
                                      precision);
      if (!largest) coordinates.levels.back().dilution = find_dilution(at, index, remaining, precision);
    }
    return coordinates;
  }

 private:
  bool gaussian() const { return problem_.family.name == FamilyName::gaussian; }

  Weighting weigh(const Numbers& terms, const Scales& scales) {
    if (problem_.family.name == FamilyName::student_t && problem_.revision > 1) {
      // Outliers have negative curvatures. They get no weight, and the other rows make up the total.
      const Matrix curvatures = pass_.curvatures(terms, scales) * std::pow(scales.value[0], 2);
      const double positive = total(rows_.team(), curvatures.cwiseMax(0).sum());
      const double fraction = total(rows_.team(), curvatures.sum()) / positive;
      return {
          (fraction > min_curvature_fraction ? fraction : min_curvature_fraction) * curvatures.cwiseMax(0),
          -2};
    }
    if (problem_.family.link == regression::Link::identity) {
      // Student's t has negative curvatures, so their expectation stands in.
      const double share = gaussian() ? 1 : (scales.value[1] + 1) / (scales.value[1] + 3);
      const auto first = rows_.likelihood->rows_of<double>({}, nullptr);
      return {share * ConstView(first.weights, rows_.padded_count()), -2};
    }
    Weighting weighting{pass_.curvatures(terms, scales).cwiseMax(0)};
    if (layout_.scales == 0) return weighting;
    constexpr double step = 0.1;
    const Scales larger{{scales.log[0] + step}, {scales.value[0] * std::exp(step)}};
    const double before = total(rows_.team(), weighting.weights.sum());
    const double power = std::log(total(rows_.team(), pass_.curvatures(terms, larger).sum()) / before) / step;
    weighting.power = power > 0 ? std::min(power, 1.0) : 0;
    weighting.weights /= std::exp(weighting.power * scales.log[0]);
    return weighting;
  }

  void measure(const Numbers& terms, const Scales& scales) {
    weighting_ = weigh(terms, scales);
    information_.resize(layout_.factors.size());
    in_step(rows_.team(), executor_).for_each(information_.size(), [&](std::size_t index) {
      information_[index] =
          std::make_shared<Information>(measure_information(rows_, weighting_.weights, index));
    });
    if (gaussian() && layout_.stored_columns <= most_summarised_columns)
      gram_ = stored_gram(rows_, weighting_.weights);
  }

  /// Doubles each uncertain sd of the larger factors in turn, and sees how much information is lost.
  Dilution find_dilution(Density& at, std::size_t index, const Matrix& remaining, double precision) const {
    const Factor& target = layout_.factors[index];
    const auto log_total = [&](const Matrix& own) {
      double total = 0;
      for (std::size_t k = 0; k < target.effects; ++k)
        total += std::log(own.col(k * (target.effects + 1)).sum() + 1e-200);
      return total / target.effects;
    };
    Dilution dilution;
    const Numbers head = at.head();
    for (const Factor& larger : std::span(layout_.factors).subspan(index + 1)) {
      if (larger.predictor != target.predictor || larger.levels > most_followed_levels) continue;
      for (std::size_t sd = larger.first_sd;
           sd < larger.first_sd + larger.effects && dilution.causes.size() < most_causes; ++sd) {
        at.move_to_head(head + std::numbers::ln2 * Numbers::Unit(head.size(), sd));
        const Matrix less =
            remaining_information(rows_, weighting_.weights, precision, index, at.covariances());
        const double share =
            std::clamp(std::expm1(log_total(remaining) - log_total(less)) / 3, 0.0, 0.9999 * dilution.steady);
        dilution.causes.push_back({sd, share / (precision * std::exp(2 * head[sd]))});
        dilution.steady -= share;
      }
    }
    at.move_to_head(head);
    return dilution;
  }

  void add_exact_level(const Numbers& terms, double precision, Coordinates& coordinates) {
    Score score;
    pass_.evaluate(terms, {.value = {1, 1}}, score);
    add_up(rows_.team(), std::array{&score});
    Statistics statistics{.anchor = terms,
                          .squares = -2 * score.sums.value,
                          .slope = std::move(score.gradient),
                          .weight = total(rows_.team(), weighting_.weights.sum()),
                          .gram = gram_,
                          .factors = information_};
    coordinates.levels.emplace_back(layout_.factors.back(), information_.back(), terms, statistics.slope);
    // Terms that cancel may differ by about 1, and the rounding of their squares must stay negligible.
    if (gram_.size() > 0 && precision * statistics.weight < 1e11)
      coordinates.statistics = std::move(statistics);
  }

  const Problem& problem_;
  const Rows& rows_;
  const Layout& layout_;
  Executor& executor_;
  RowPass pass_;
  Weighting weighting_;
  std::vector<std::shared_ptr<const Information>> information_;
  Matrix gram_;
};

/// Rounding decides the sign of an eigenvector. This makes the largest entry of each column of the basis
/// positive, so that every build, and any number of ranks, finds the same coordinates.
void normalize_signs(HeadMap& map) {
  const Index rank = map.steady.size();
  for (Index k = 0; k < map.basis.cols(); ++k) {
    if (map.basis.col(k).maxCoeff() >= -map.basis.col(k).minCoeff()) continue;
    map.basis.col(k) *= -1;
    if (k >= rank) continue;
    for (Matrix& following : map.following) {
      for (Index other = 0; other < rank; ++other) {
        following.row(k * rank + other) *= -1;
        following.row(other * rank + k) *= -1;
      }
    }
  }
}

/// No scale changes by more than a factor of e in one step.
Numbers find_reach(const Layout& layout, const HeadMap& map, bool hold_covariances) {
  Numbers reach = Numbers::Constant(layout.dimension, INFINITY);
  const Index scales = layout.head - layout.first_scale();
  reach.segment(layout.first_scale(), scales) = map.units.tail(scales).cwiseInverse();
  if (hold_covariances) reach.segment(layout.first_sd(), layout.head - layout.first_sd()).setZero();
  return reach;
}

}  // namespace

std::optional<Start> fit_coordinates(const Problem& problem, const Numbers& head,
                                     const regression::SearchProblem& search, Executor& executor) {
  const Layout& layout = problem.rows.layout;
  Expander expander(problem, executor);
  const Coordinates bare{first_head_map(layout, head, problem.rows.likelihood->team_rows())};
  Density anchor(problem, bare, executor);
  anchor.move_to_head(head);
  Numbers terms = anchor.terms();
  HeadMap map = bare.head;
  for (int round = 0;; ++round) {
    Start start{expander.expand(anchor, terms), Numbers::Zero(layout.dimension)};
    Coordinates& coordinates = start.coordinates;
    coordinates.head = {anchor.head(), map.basis, map.units};
    Density unwhitened(problem, coordinates, executor);
    map = whiten(layout, coordinates.head, unwhitened, executor);
    if (problem.revision > 1) normalize_signs(map);
    coordinates.head = map;

    // Until the rows have been weighted at fitted levels, the density says little of the covariances.
    const bool hold = round == 0 && !layout.factors.empty() && !layout.factors.back().integrated;
    Density density(problem, coordinates, executor);
    const double gain = climb(density, start.position, find_reach(layout, map, hold), executor);
    density.move_to(start.position.data());
    if (search.has_collapsed(density.parameters())) return start;
    if (!std::isfinite(gain)) return std::nullopt;
    start.converged = gain < settled_gain && !hold;
    if (start.converged || round == most_rounds) return start;
    terms = density.terms();
    anchor.move_to_head(density.head());
  }
}

void add_warps(const Problem& problem, Start& start, Executor& executor) {
  HeadMap& map = start.coordinates.head;
  Density density(problem, start.coordinates, executor);
  map.warps = find_warps(problem.rows.layout, map, density, start.position, executor);
  for (const auto& [k, warp] : map.warps) start.position[k] = 0;
}

}  // namespace halfturn::multilevel
