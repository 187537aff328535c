// Runs a law over a block of rows.
#include "model/regression/family.hpp"

#include "model/regression/laws.hpp"

namespace halfturn::regression {
namespace {

enum Want : unsigned { values = 1, scores = 2, curvatures = 4 };

template <class Law, unsigned want, class Real>
[[gnu::flatten]] void sweep(const RowBlock<Real> block, const Scales scales, Sums& sums) {
  using S = simd::Strip<Real>;
  Rows<Real> rows;
  for (std::size_t row = 0; row < block.rows; row += S::size) {
    rows.predictor = S::load(block.predictors + row);
    rows.response = S::load(block.response + row);
    rows.weight = S::load(block.weights + row);
    Law::row(rows, scales);
    if constexpr ((want & scores) != 0) rows.score.store(block.predictors + row);
    if constexpr ((want & curvatures) != 0) rows.curvature.store(block.predictors + row);
  }
  if constexpr ((want & values) != 0) sums.value += sum(rows.value) - rows.value_logs.total();
  if constexpr ((want & scores) != 0) {
    if (Law::traits.scales > 0) sums.scale[0] += sum(rows.first) - rows.first_logs.total();
    if (Law::traits.scales > 1) sums.scale[1] += sum(rows.second);
  }
}

template <class Law>
class FamilyOf final : public Family {
 public:
  explicit FamilyOf(const Observations& observations) : law_(observations) {}

  FamilyTraits traits() const override { return Law::traits; }
  void encode(std::span<double> response, std::span<const double> weights) override {
    law_.encode(response, weights);
  }
  void add_value(const RowBlock<double>& block, const Scales& scales, Sums& sums) const override {
    sweep_exactly<values>(block, scales, sums);
  }
  void score(const RowBlock<float>& block, const Scales& scales, Sums& sums) const override {
    sweep<Law, scores>(block, scales, sums);
  }
  void score(const RowBlock<double>& block, const Scales& scales, Sums& sums) const override {
    sweep_exactly<values | scores>(block, scales, sums);
  }
  void curvature(const RowBlock<double>& block, const Scales& scales) const override {
    Sums unused;
    sweep<Law, curvatures>(block, scales, unused);
  }
  Sums finish(const Sums& sums, const Scales& scales) const override { return law_.finish(sums, scales); }
  double sensitivity(const Scales& scales) const override { return law_.sensitivity(scales); }

 private:
  template <unsigned want>
  void sweep_exactly(const RowBlock<double>& block, const Scales& scales, Sums& sums) const {
    if constexpr (requires { typename Law::Precise; }) {
      if (law_.needs_precision(scales)) return sweep<typename Law::Precise, want>(block, scales, sums);
    }
    sweep<Law, want>(block, scales, sums);
  }

  Law law_;
};

}  // namespace

std::unique_ptr<Family> make_family(FamilyChoice choice, const Observations& observations) {
  switch (choice.name) {
    case FamilyName::poisson:
      return std::make_unique<FamilyOf<Poisson>>(observations);
    case FamilyName::negbinomial:
      return std::make_unique<FamilyOf<NegativeBinomial>>(observations);
    case FamilyName::gamma:
      return std::make_unique<FamilyOf<Gamma>>(observations);
    case FamilyName::student_t:
      return std::make_unique<FamilyOf<Student>>(observations);
    case FamilyName::gaussian:
      return std::make_unique<FamilyOf<Gaussian>>(observations);
    case FamilyName::bernoulli:
    case FamilyName::binomial:
    case FamilyName::ordinal:
    case FamilyName::categorical:
      break;
  }
  if (choice.link == Link::probit) return std::make_unique<FamilyOf<Probit>>(observations);
  return std::make_unique<FamilyOf<Logit>>(observations);
}

}  // namespace halfturn::regression
