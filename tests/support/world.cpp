// Textbook formulas, with every parameter looked up by its label.
#include "support/world.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/linear_algebra.hpp"
#include "base/variates.hpp"

namespace halfturn::testing {
namespace {

constexpr int categories = 4;
constexpr double trials = 5;

std::string cutpoint(int k) { return std::to_string(k) + "|" + std::to_string(k + 1); }
std::string of_level(const std::string& effect, const std::string& level) {
  return effect + "[" + level + "]";
}
double logistic(double x) { return 1 / (1 + std::exp(-x)); }

std::string correlation(const Block& block, std::size_t first, std::size_t second) {
  return "cor(" + block.label(first) + ", " + block.label(second) + ")";
}

}  // namespace

const std::vector<std::string> all_families{"gaussian", "bernoulli",   "probit", "binomial",
                                            "poisson",  "negbinomial", "gamma",  "student_t",
                                            "ordinal",  "categorical"};

World::World(const std::string& family, Structure structure, std::size_t rows, std::size_t levels,
             bool weighted, Random& random)
    : options_{.family = family == "probit" ? "bernoulli" : family,
               .link = family == "probit" ? family : "",
               .weights = weighted ? "w" : ""},
      structure_(std::move(structure)),
      rows_(rows) {
  const bool offset = weighted && family != "categorical";
  options_.formula = (family == "binomial" ? "cbind(y, 5 - y)" : "y") + std::string(" ~ x + f") +
                     structure_.terms + (offset ? " + offset(e)" : "");
  for (std::size_t row = 0; row < rows; ++row) {
    const auto draw_level = [&](std::size_t count) {
      return row < count ? row : std::floor(count * std::pow(random.uniform(), 1.5));
    };
    numbers_["a"].push_back(draw_level(3));
    numbers_["b"].push_back(draw_level(levels));
    numbers_["c"].push_back(draw_level(2));
    // Weighted tables have few distinct rows, so that some are merged.
    numbers_["x"].push_back(weighted ? draw_level(3) - 0.7 : 0.5 + random.normal());
    numbers_["z"].push_back(weighted ? numbers_["x"].back() * numbers_["x"].back() : random.normal());
    numbers_["fq"].push_back(row % 3 == 0 ? 1 : 0);
    numbers_["e"].push_back(offset ? 0.3 * numbers_["c"].back() : 0);
    numbers_["w"].push_back(weighted ? std::floor(random.uniform(0, 5)) / 2 : 1);
  }
}

void World::use_narrow_priors() {
  auto& priors = options_.priors;
  priors = {"slopes=normal(0,0.5)",
            options_.family == "ordinal" ? "cut=normal(0,1.5)" : "Intercept=normal(0,1)"};
  if (!structure_.blocks.empty()) priors.emplace_back("sd=exponential(1.5)");
  if (options_.family == "gaussian" || options_.family == "student_t")
    priors.emplace_back("sigma=gamma(3,3)");
  if (options_.family == "negbinomial") priors.emplace_back("phi=gamma(3,1)");
  if (options_.family == "gamma") priors.emplace_back("shape=gamma(3,1)");
}

std::vector<std::string> World::prefixes() const {
  return options_.family == "categorical" ? std::vector<std::string>{"1:", "2:", "3:"}
                                          : std::vector<std::string>(1);
}

std::vector<double> World::scales(const Values& values) const {
  std::vector<double> scales;
  for (const char* name : {"sigma", "nu", "phi", "shape"}) {
    if (values.contains(name)) scales.push_back(values.at(name));
  }
  return scales;
}

std::string World::level(const std::string& grouping, std::size_t row) const {
  if (grouping == "a:b") return level("a", row) + ":" + level("b", row);
  return std::to_string(static_cast<int>(numbers_.at(grouping)[row]));
}

std::vector<std::string> World::levels(const std::string& grouping) const {
  std::set<std::string> levels;
  for (std::size_t row = 0; row < rows_; ++row) levels.insert(level(grouping, row));
  return {levels.begin(), levels.end()};
}

double World::at_centres(const Values& values, const std::string& prefix) const {
  return mean_and_sd(numbers_.at("x")).first * values.at(prefix + "x") +
         mean_and_sd(numbers_.at("fq")).first * values.at(prefix + "fq");
}

void World::draw_block(const Block& block, const std::string& prefix, double inflation, Random& random,
                       Values& values) const {
  // Unit vectors in one dimension more than their number have LKJ(1) inner products.
  const std::size_t size = block.slopes.size();
  Matrix directions(size, size + 1);
  random.fill_normal(span_of(directions));
  for (std::size_t i = 0; i < size; ++i) {
    directions.row(i).normalize();
    values[prefix + "sd(" + block.label(i) + ")"] = inflation * random.exponential() / 1.5;
    for (std::size_t j = 0; j < i; ++j)
      values[prefix + correlation(block, j, i)] = directions.row(i).dot(directions.row(j));
  }
  for (const std::string& name : levels(block.grouping)) {
    const Vector noise = standard_normal(size + 1, random);
    for (std::size_t i = 0; i < size; ++i) {
      values[of_level(prefix + block.label(i), name)] =
          values[prefix + "sd(" + block.label(i) + ")"] * directions.row(i).dot(noise);
    }
  }
}

Values World::draw_parameters(Random& random, double inflation) const {
  Values values;
  const std::string& family = options_.family;
  for (const std::string& prefix : prefixes()) {
    for (const char* slope : {"x", "fq"}) values[prefix + slope] = 0.5 * random.normal();
    if (family != "ordinal") values[prefix + "(Intercept)"] = random.normal() - at_centres(values, prefix);
    for (const Block& block : structure_.blocks) draw_block(block, prefix, inflation, random, values);
  }
  std::multiset<double> cutpoints;
  while (family == "ordinal" && cutpoints.size() + 1 < categories) cutpoints.insert(1.5 * random.normal());
  for (int k = 0; const double cut : cutpoints) values[cutpoint(k++)] = cut + at_centres(values, "");
  if (family == "gaussian" || family == "student_t") values["sigma"] = draw_gamma(random, 3) / 3;
  if (family == "student_t") values["nu"] = 10 * draw_gamma(random, 2);
  if (family == "negbinomial") values["phi"] = draw_gamma(random, 3);
  if (family == "gamma") values["shape"] = draw_gamma(random, 3);
  return values;
}

double World::predictor(const Values& values, const std::string& prefix, std::size_t row) const {
  double total =
      numbers_.at("e")[row] + (options_.family == "ordinal" ? 0 : values.at(prefix + "(Intercept)"));
  for (const char* slope : {"x", "fq"}) total += values.at(prefix + slope) * numbers_.at(slope)[row];
  for (const Block& block : structure_.blocks) {
    for (std::size_t k = 0; k < block.slopes.size(); ++k) {
      total += values.at(of_level(prefix + block.label(k), level(block.grouping, row))) *
               (block.slopes[k].empty() ? 1 : numbers_.at(block.slopes[k])[row]);
    }
  }
  return total;
}

std::vector<double> World::chances(const Values& values, std::size_t row) const {
  std::vector<double> chances;
  double total = 0;
  if (options_.family == "ordinal") {
    const double eta = predictor(values, "", row);
    for (int k = 0; k < categories; ++k) {
      const double below = k + 1 < categories ? logistic(values.at(cutpoint(k)) - eta) : 1;
      chances.push_back(below - std::exchange(total, below));
    }
    return chances;
  }
  chances.push_back(total = 1);
  for (const std::string& prefix : prefixes())
    total += chances.emplace_back(std::exp(predictor(values, prefix, row)));
  for (double& chance : chances) chance /= total;
  return chances;
}

double World::draw_number(const Values& values, std::size_t row, Random& random) const {
  if (has_categories()) {
    const std::vector<double> shares = chances(values, row);
    int category = 0;
    for (double rest = random.uniform(); category + 1 < categories && (rest -= shares[category]) > 0;)
      ++category;
    return category;
  }
  const std::string& family = options_.family;
  const double eta = predictor(values, "", row);
  if (options_.link == "probit") return eta + random.normal() > 0 ? 1 : 0;
  if (family == "bernoulli" || family == "binomial")
    return draw_binomial(random, family == "binomial" ? trials : 1, logistic(eta));
  if (family == "gaussian") return eta + values.at("sigma") * random.normal();
  if (family == "student_t") return eta + values.at("sigma") * draw_student_t(random, values.at("nu"));
  double mean = std::exp(eta);
  if (family != "poisson") mean *= draw_gamma(random, scales(values)[0]) / scales(values)[0];
  return family == "gamma" ? mean : draw_poisson(random, mean);
}

bool World::draw_response(const Values& values, Random& random) {
  std::vector<double> response(rows_);
  for (std::size_t row = 0; row < rows_; ++row) response[row] = draw_number(values, row, random);
  numbers_["y"] = response;
  // A nu near 0 gives outliers beside which doubles cannot tell the other rows apart.
  if (std::ranges::any_of(response, [](double y) { return std::abs(y) > 1e10; })) return false;
  return !has_categories() || std::set(response.begin(), response.end()).size() == categories;
}

Problem World::problem() const {
  Problem problem{.options = options_};
  for (const auto& [name, values] : numbers_)
    problem.table.columns.push_back(TableColumn::numeric(name, values));
  std::vector<std::string> texts;
  for (const double dummy : numbers_.at("fq")) texts.emplace_back(dummy == 1 ? "q" : "p");
  problem.table.columns.push_back(TableColumn::text("f", texts));
  return problem;
}

long double World::log_likelihood(const Values& values) const {
  const std::vector<double> own = scales(values);
  long double total = 0;
  for (std::size_t row = 0; row < rows_; ++row) {
    const double y = numbers_.at("y")[row];
    const double failures = (options_.family == "binomial" ? trials : 1) - y;
    total += numbers_.at("w")[row] *
             (has_categories() ? std::log(chances(values, row)[static_cast<std::size_t>(y)])
                               : naive_row_term(options_, y, failures, predictor(values, "", row), own));
  }
  return total;
}

long double World::log_prior_of_block(const Values& values, const Block& block, const std::string& prefix,
                                      long double s, double concentration) const {
  const std::size_t size = block.slopes.size();
  Matrix correlations = Matrix::Identity(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < i; ++j)
      correlations(i, j) = correlations(j, i) = values.at(prefix + correlation(block, j, i));
  }
  const Matrix inverse = invert_upper(*cholesky(correlations));
  const double log_determinant = -2 * std::log(inverse.diagonal().prod());
  // The priors are on the covariance at centred columns. A covariance's Jacobian in its sds and correlations
  // is the product of the sds to the power `size`.
  Matrix centring = Matrix::Identity(size, size);
  Eigen::VectorXd sds(size);
  for (std::size_t i = 0; i < size; ++i) {
    sds[i] = values.at(prefix + "sd(" + block.label(i) + ")");
    if (i > 0 && block.slopes[0].empty()) centring(0, i) = mean_and_sd(numbers_.at(block.slopes[i])).first;
  }
  const Matrix centred =
      outer_square(product(centring * sds.asDiagonal(), cholesky(correlations)->transpose()));
  long double total = (concentration - 1) * log_determinant;
  for (std::size_t i = 0; i < size; ++i) {
    const double sd = std::sqrt(centred(i, i));
    total += (size + 2 * (concentration - 1)) * std::log(sds[i] / sd) -
             sd * (block.slopes[i].empty() ? 1 : mean_and_sd(numbers_.at(block.slopes[i])).second) / s;
  }
  for (const std::string& name : levels(block.grouping)) {
    Matrix standard(size, 1);
    for (std::size_t i = 0; i < size; ++i) {
      const double sd = values.at(prefix + "sd(" + block.label(i) + ")");
      standard(i) = values.at(of_level(prefix + block.label(i), name)) / sd;
      total -= std::log(sd);
    }
    total -= (log_determinant + cross_product(inverse, standard).squaredNorm()) / 2;
  }
  return total;
}

long double World::log_prior(const Values& values, double concentration) const {
  const auto [m, s] =
      get_naive_location_and_scale(options_.family, numbers_.at("y"), numbers_.at("e"), numbers_.at("w"));
  const auto normal = [wide = 2.5 * s](long double x) { return -x * x / (2 * wide * wide); };
  long double total = 0;
  for (const std::string& prefix : prefixes()) {
    for (const char* slope : {"x", "fq"})
      total += normal(values.at(prefix + slope) * mean_and_sd(numbers_.at(slope)).second);
    if (options_.family != "ordinal")
      total += normal(values.at(prefix + "(Intercept)") + at_centres(values, prefix) - m);
    for (const Block& block : structure_.blocks)
      total += log_prior_of_block(values, block, prefix, s, concentration);
  }
  for (int k = 0; k + 1 < categories && options_.family == "ordinal"; ++k)
    total += normal(values.at(cutpoint(k)) - at_centres(values, "") + m);
  return total + get_naive_scale_prior(options_.family, scales(values), s);
}

Values by_label(const std::vector<Column>& columns, std::span<const double> row) {
  Values values;
  for (std::size_t k = 0; k < columns.size(); ++k)
    values[columns[k].label.empty() ? columns[k].name : columns[k].label] = row[k];
  return values;
}

}  // namespace halfturn::testing
