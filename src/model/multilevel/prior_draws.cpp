// Draws coefficients, ordered cutpoints, scales, correlations and then the groups' effects.
#include "model/multilevel/prior_draws.hpp"

#include <algorithm>
#include <cmath>

#include "base/variates.hpp"
#include "halfturn/error.hpp"
#include "halfturn/prior_predictive.hpp"
#include "model/multilevel/output.hpp"

namespace halfturn::multilevel {
namespace {

using regression::Prior;

constexpr int most_attempts = 100'000;

double draw_from(const Prior& prior, Random& random) {
  if (prior.distribution == regression::Distribution::inv_sqrt_exponential)
    return prior.scale / std::pow(random.exponential(), 2);
  const double standard = prior.is_normal()        ? random.normal()
                          : prior.needs_positive() ? draw_gamma(random, prior.shape)
                                                   : draw_student_t(random, prior.shape);
  return prior.location + prior.scale * standard;
}

double draw_positive(const Prior& prior, Random& random) {
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    if (const double value = draw_from(prior, random); value > 0) return value;
  }
  throw InputError("The prior of a scale has almost no mass above 0. Move its location up.");
}

/// Sorting is the same as conditioning on the order only if all have one prior.
void draw_ordered(std::span<const Prior> priors, Random& random, std::span<double> values) {
  const bool alike = std::ranges::all_of(priors, [&](const Prior& prior) {
    return prior.distribution == priors[0].distribution && prior.location == priors[0].location &&
           prior.scale == priors[0].scale && prior.shape == priors[0].shape;
  });
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = draw_from(priors[k], random);
    if (alike) std::ranges::sort(values);
    if (std::ranges::is_sorted(values)) return;
  }
  throw InputError(
      "The cutpoints' priors almost never put them in order. Give them one prior, or rising locations.");
}

/// Fills a block of the Cholesky factor of the correlations. Under LKJ, its partial correlations are
/// independent and have beta laws (Lewandowski, Kurowicka and Joe 2009).
void draw_correlations(const Correlated& block, double concentration, Random& random, Matrix& root,
                       std::span<double> row) {
  std::size_t place = block.first_cor;
  for (std::size_t i = block.first + 1; i < block.first + block.size; ++i) {
    double rest = 1;
    for (std::size_t j = block.first; j < i; ++j) {
      const double shape = concentration + (block.first + block.size - 2 - j) / 2.0;
      const double partial = 2 * draw_beta(random, shape, shape) - 1;
      root(i, j) = partial * std::sqrt(rest);
      rest *= 1 - partial * partial;
      row[place++] = root.row(i).head(j + 1).dot(root.row(j).head(j + 1));
    }
    root(i, i) = std::sqrt(rest);
  }
}

class PriorModel final : public Model {
 public:
  PriorModel(regression::Regression regression, const Design& design, regression::FamilyChoice family)
      : regression_(std::move(regression)),
        cutpoints_(family.name == regression::FamilyName::ordinal ? design.response.levels.size() - 1 : 0) {
    layout_.predictors = regression_.parameters.predictors();
    layout_.coefficients = regression_.prior.coefficients().size() / layout_.predictors;
    layout_.scales = family.scale_names().size();
    layout_.place(design.groupings, false);
    Description& description = regression_.description;
    columns_ = describe_groups(layout_, design, regression_.parameters, description);
    description.name = prior_model_name;
    description.notes = design.notes;
    description.notes.emplace_back(
        "prior_only", "These are independent draws from the PRIOR. The data only set its scales.");
  }

  std::size_t dimension() const override { return 1; }
  std::vector<Column> columns() const override { return columns_; }
  Description describe() const override { return regression_.description; }
  std::unique_ptr<Evaluator> make_evaluator(Executor& /*executor*/) const override {
    return std::make_unique<Drawer>(*this);
  }
  std::vector<double> unconstrain(std::string_view /*json*/) const override { return {NAN}; }

 private:
  class Drawer final : public Evaluator {
   public:
    explicit Drawer(const PriorModel& model) : model_(model) {}

    void evaluate(const Batch& batch) override {
      for (std::size_t k = 0; k < batch.size; ++k) {
        if (!batch.log_densities.empty())
          batch.log_densities[k] = -batch.positions[k] * batch.positions[k] / 2;
        if (!batch.gradients.empty()) batch.gradients[k] = -batch.positions[k];
      }
    }
    void report(std::span<const double> /*positions*/, std::span<const std::uint64_t> seeds,
                std::span<double> rows) override {
      const std::size_t width = model_.columns_.size();
      for (std::size_t k = 0; k < seeds.size(); ++k) model_.draw(seeds[k], rows.subspan(k * width, width));
    }

   private:
    const PriorModel& model_;
  };

  void draw(std::uint64_t seed, std::span<double> row) const {
    Random random(seed);
    const std::span<const Prior> coefficients = regression_.prior.coefficients();
    std::vector<double> position(coefficients.size());
    for (std::size_t j = 0; j < position.size() - cutpoints_; ++j)
      position[j] = draw_from(coefficients[j], random);
    draw_ordered(coefficients.last(cutpoints_), random, std::span(position).last(cutpoints_));
    for (const Prior& prior : regression_.prior.scales())
      position.push_back(std::log(draw_positive(prior, random)));
    regression_.parameters.report(position, {&seed, 1}, row);
    for (const Factor& factor : layout_.factors) draw_effects(factor, random, row);
    uncentre_effects(layout_, regression_.parameters, row);
  }

  void draw_effects(const Factor& factor, Random& random, std::span<double> row) const {
    Matrix root = Matrix::Identity(factor.effects, factor.effects);
    for (const Correlated& block : factor.blocks) {
      draw_correlations(block, regression_.parameters.concentration(), random, root, row);
    }
    const std::span<double> effects = row.subspan(factor.first_output, factor.effects * factor.levels);
    random.fill_normal(effects);
    // From the last effect to the first, since each needs the normal draws of the earlier ones.
    for (std::size_t i = factor.effects; i-- > 0;) {
      for (std::size_t level = 0; level < factor.levels; ++level) {
        double total = 0;
        for (std::size_t j = 0; j <= i; ++j) total += root(i, j) * effects[j * factor.levels + level];
        effects[i * factor.levels + level] = row[factor.first_sd + i] * total;
      }
    }
  }

  regression::Regression regression_;
  std::size_t cutpoints_;
  Layout layout_;
  std::vector<Column> columns_;
};

}  // namespace

std::unique_ptr<Model> make_prior_model(regression::Regression regression, const Design& design,
                                        regression::FamilyChoice family) {
  return std::make_unique<PriorModel>(std::move(regression), design, family);
}

}  // namespace halfturn::multilevel
