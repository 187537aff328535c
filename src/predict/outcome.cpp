// The sampler's laws run along rows and drop constants; here they run along draws, and are normalised.
#include "predict/outcome.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include "base/variates.hpp"
#include "model/regression/laws.hpp"
#include "predict/strips.hpp"

namespace halfturn::prediction {
namespace {

using regression::FamilyName;
using regression::log_gamma;

/// The part of a law's log-likelihood that depends on the linear predictor, where it needs no scale.
template <class Law>
HALFTURN_INLINE Strip kernel(const Strip& predictor, const Strip& response, const Strip& weight = 1) {
  regression::Rows<double> rows{.predictor = predictor, .response = response, .weight = weight};
  Law::row(rows, {});
  return rows.value - rows.value_logs.lanes();
}

HALFTURN_INLINE Strip logistic(const Strip& x) { return 1 / (1 + exp(-x)); }

double log_factorial(double count) { return count == 0 || count == 1 ? 0 : log_gamma(count + 1).value; }

class Base : public Outcome {
 public:
  explicit Base(const ParameterDraws& draws) : count_(draws.count()), stride_(draws.stride()) {}

 protected:
  /// Something that depends on the draw alone.
  template <class Formula>
  std::vector<double> tabulate(Formula formula) const {
    std::vector<double> values(stride_);
    for (std::size_t draw = 0; draw < stride_; ++draw) values[draw] = formula(draw);
    return values;
  }

  std::size_t count_;
  std::size_t stride_;
};

class Gaussian : public Base {
 public:
  explicit Gaussian(const ParameterDraws& draws)
      : Base(draws),
        sigma_(draws.column("sigma")),
        precision_(tabulate([&](std::size_t k) { return 1 / sigma_[k]; })),
        constant_(tabulate(
            [&](std::size_t k) { return -std::log(sigma_[k]) - std::log(2 * std::numbers::pi) / 2; })) {}

  void mean(const double* linear, std::span<double> values) const override {
    std::copy_n(linear, stride_, values.begin());
  }
  void log_density(const double* linear, double y, double /*trials*/,
                   std::span<double> values) const override {
    fill_strips(values, [&](std::size_t at) {
      const Strip z = standardised(linear, y, at);
      return Strip::load(&constant_[at]) - 0.5 * z * z;
    });
  }
  void simulate(double /*trials*/, Random& random, std::span<double> values) const override {
    std::array<double, Strip::size> normals{};
    fill_strips(values, [&](std::size_t at) {
      random.fill_normal(normals);
      return multiply_add(Strip::load(normals.data()), Strip::load(sigma_ + at), Strip::load(&values[at]));
    });
  }

 protected:
  HALFTURN_INLINE Strip standardised(const double* linear, double y, std::size_t at) const {
    return (y - Strip::load(linear + at)) * Strip::load(&precision_[at]);
  }

  const double* sigma_;
  std::vector<double> precision_;
  std::vector<double> constant_;
};

class Student final : public Gaussian {
 public:
  explicit Student(const ParameterDraws& draws) : Gaussian(draws), nu_(draws.column("nu")) {
    constant_ = tabulate([&](std::size_t k) {
      const double nu = nu_[k];
      return log_gamma((nu + 1) / 2).value - log_gamma(nu / 2).value - std::log(nu * std::numbers::pi) / 2 -
             std::log(sigma_[k]);
    });
  }

  void log_density(const double* linear, double y, double /*trials*/,
                   std::span<double> values) const override {
    fill_strips(values, [&](std::size_t at) {
      const Strip z = standardised(linear, y, at);
      const Strip nu = Strip::load(nu_ + at);
      return Strip::load(&constant_[at]) - 0.5 * (nu + 1) * log(1 + z * z / nu);
    });
  }
  void simulate(double /*trials*/, Random& random, std::span<double> values) const override {
    for (std::size_t k = 0; k < count_; ++k) values[k] += sigma_[k] * draw_student_t(random, nu_[k]);
  }

 private:
  const double* nu_;
};

template <class Law>
class Binomial final : public Base {
 public:
  using Base::Base;

  void mean(const double* linear, std::span<double> values) const override {
    fill_strips(values, [&](std::size_t at) {
      const Strip predictor = Strip::load(linear + at);
      return std::is_same_v<Law, regression::Logit> ? logistic(predictor) : exp(kernel<Law>(predictor, 1));
    });
  }
  void log_density(const double* linear, double y, double trials, std::span<double> values) const override {
    const double ways = log_factorial(trials) - log_factorial(y) - log_factorial(trials - y);
    const double share = trials > 0 ? y / trials : 0;
    fill_strips(values,
                [&](std::size_t at) { return kernel<Law>(Strip::load(linear + at), share, trials) + ways; });
  }
  void simulate(double trials, Random& random, std::span<double> values) const override {
    for (double& value : values.first(count_)) value = draw_binomial(random, trials, value);
  }
};

class LogLinked : public Base {
 public:
  using Base::Base;

  void mean(const double* linear, std::span<double> values) const override {
    fill_strips(values, [&](std::size_t at) { return exp(Strip::load(linear + at)); });
  }
};

class Poisson final : public LogLinked {
 public:
  using LogLinked::LogLinked;

  void log_density(const double* linear, double y, double /*trials*/,
                   std::span<double> values) const override {
    const double log_y = y > 0 ? std::log(y) : 0;
    const double maximum = y > 0 ? regression::get_gamma_constant(y).value - log_y : 0;
    fill_strips(values, [&](std::size_t at) {
      const Strip predictor = Strip::load(linear + at);
      return y * (predictor - log_y) + (y - exp(predictor)) + maximum;
    });
  }
  void simulate(double /*trials*/, Random& random, std::span<double> values) const override {
    for (double& value : values.first(count_)) value = draw_poisson(random, value);
  }
};

/// With z = log(mean / phi), this is a logit of y successes and phi failures.
class NegativeBinomial final : public LogLinked {
 public:
  explicit NegativeBinomial(const ParameterDraws& draws)
      : LogLinked(draws),
        phi_(draws.column("phi")),
        log_phi_(tabulate([&](std::size_t k) { return std::log(phi_[k]); })) {}

  void log_density(const double* linear, double y, double /*trials*/,
                   std::span<double> values) const override {
    fill_strips(values, [&](std::size_t at) {
      const Strip phi = Strip::load(phi_ + at);
      const Strip z = Strip::load(linear + at) - Strip::load(&log_phi_[at]);
      const Strip log_term = regression::log1p(exp_of_negative(minus_abs(z)));
      return z * if_positive(z, -phi, y) - (y + phi) * log_term +
             (y == 0 ? 0 : regression::get_log_multiset_coefficient(y, phi));
    });
  }
  void simulate(double /*trials*/, Random& random, std::span<double> values) const override {
    for (std::size_t k = 0; k < count_; ++k) {
      values[k] = draw_poisson(random, values[k] * (draw_gamma(random, phi_[k]) / phi_[k]));
    }
  }

 private:
  const double* phi_;
  std::vector<double> log_phi_;
};

class Gamma final : public LogLinked {
 public:
  explicit Gamma(const ParameterDraws& draws)
      : LogLinked(draws),
        shape_(draws.column("shape")),
        constant_(tabulate([&](std::size_t k) { return regression::get_gamma_constant(shape_[k]).value; })) {}

  void log_density(const double* linear, double y, double /*trials*/,
                   std::span<double> values) const override {
    const double log_y = std::log(y);
    fill_strips(values, [&](std::size_t at) {
      return kernel<regression::Gamma>(Strip::load(linear + at), log_y, Strip::load(shape_ + at)) +
             Strip::load(&constant_[at]) - log_y;
    });
  }
  void simulate(double /*trials*/, Random& random, std::span<double> values) const override {
    for (std::size_t k = 0; k < count_; ++k) values[k] *= draw_gamma(random, shape_[k]) / shape_[k];
  }

 private:
  const double* shape_;
  std::vector<double> constant_;
};

class Choice : public Base {
 public:
  Choice(const ParameterDraws& draws, std::size_t categories) : Base(draws), categories_(categories) {}

  void simulate(double /*trials*/, Random& random, std::span<double> values) const override {
    for (std::size_t k = 0; k < count_; ++k) {
      double left = random.uniform();
      std::size_t passed = 0;
      for (std::size_t c = 0; c + 1 < categories_; ++c)
        passed += (left -= values[c * stride_ + k]) > 0 ? 1 : 0;
      values[k] = static_cast<double>(passed);
    }
  }

 protected:
  std::size_t categories_;
};

/// logistic(b) - logistic(a) = logistic(b) logistic(-a) (1 - exp(a - b)), which loses nothing in the tails.
class Ordinal final : public Choice {
 public:
  Ordinal(const ParameterDraws& draws, std::size_t categories)
      : Choice(draws, categories),
        cuts_(draws.variable("cut", categories - 1)),
        log_gaps_(categories * stride_) {
    for (std::size_t k = stride_; k < (categories - 1) * stride_; ++k) {
      log_gaps_[k] = std::log(-std::expm1(cuts_[k - stride_] - cuts_[k]));
    }
  }

  void mean(const double* linear, std::span<double> values) const override {
    for (std::size_t c = 0; c < categories_; ++c) {
      log_density(linear, static_cast<double>(c), 1, values.subspan(c * stride_, stride_));
    }
    fill_strips(values, [&](std::size_t at) { return exp(Strip::load(&values[at])); });
  }
  void log_density(const double* linear, double y, double /*trials*/,
                   std::span<double> values) const override {
    const auto c = static_cast<std::size_t>(y);
    fill_strips(values, [&](std::size_t at) {
      const Strip predictor = Strip::load(linear + at);
      Strip total = Strip::load(&log_gaps_[c * stride_ + at]);
      if (c > 0)
        total += kernel<regression::Logit>(predictor - Strip::load(cuts_ + (c - 1) * stride_ + at), 1);
      if (c + 1 < categories_)
        total += kernel<regression::Logit>(Strip::load(cuts_ + c * stride_ + at) - predictor, 1);
      return total;
    });
  }

 private:
  const double* cuts_;
  std::vector<double> log_gaps_;  ///< 0 for the first category and the last.
};

class Categorical final : public Choice {
 public:
  using Choice::Choice;

  void mean(const double* linear, std::span<double> values) const override {
    for (std::size_t at = 0; at < stride_; at += Strip::size) {
      const Strip total = log_total(linear, at);
      for (std::size_t c = 0; c < categories_; ++c) {
        exp(predictor(linear, c, at) - total).store(&values[c * stride_ + at]);
      }
    }
  }
  void log_density(const double* linear, double y, double /*trials*/,
                   std::span<double> values) const override {
    const auto c = static_cast<std::size_t>(y);
    fill_strips(values, [&](std::size_t at) { return predictor(linear, c, at) - log_total(linear, at); });
  }

 private:
  HALFTURN_INLINE Strip predictor(const double* linear, std::size_t category, std::size_t at) const {
    return category == 0 ? 0 : Strip::load(linear + (category - 1) * stride_ + at);
  }
  HALFTURN_INLINE Strip log_total(const double* linear, std::size_t at) const {
    Strip largest;
    for (std::size_t c = 1; c < categories_; ++c) largest = at_least(largest, predictor(linear, c, at));
    Strip total;
    for (std::size_t c = 0; c < categories_; ++c)
      total += exp_of_negative(predictor(linear, c, at) - largest);
    return largest + log(total);
  }
};

}  // namespace

std::unique_ptr<Outcome> make_outcome(const Record& record, const ParameterDraws& draws) {
  switch (record.family.name) {
    case FamilyName::gaussian:
      return std::make_unique<Gaussian>(draws);
    case FamilyName::student_t:
      return std::make_unique<Student>(draws);
    case FamilyName::poisson:
      return std::make_unique<Poisson>(draws);
    case FamilyName::negbinomial:
      return std::make_unique<NegativeBinomial>(draws);
    case FamilyName::gamma:
      return std::make_unique<Gamma>(draws);
    case FamilyName::ordinal:
      return std::make_unique<Ordinal>(draws, record.categories.size());
    case FamilyName::categorical:
      return std::make_unique<Categorical>(draws, record.categories.size());
    case FamilyName::bernoulli:
    case FamilyName::binomial:
      break;
  }
  if (record.family.link == regression::Link::probit)
    return std::make_unique<Binomial<regression::Probit>>(draws);
  return std::make_unique<Binomial<regression::Logit>>(draws);
}

}  // namespace halfturn::prediction
