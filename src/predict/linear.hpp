// The linear predictors of a design's rows, in every draw.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "design/design.hpp"
#include "halfturn/predict.hpp"
#include "predict/parameters.hpp"
#include "predict/record.hpp"

namespace halfturn::prediction {

/// Refers to the design and to the draws.
class Linear {
 public:
  /// Groups that the fit has not seen are drawn with `key` if `draw_new`, and else have no effects.
  Linear(const Design& design, const Record& record, const ParameterDraws& draws, bool draw_new,
         std::uint64_t key);

  std::size_t predictors() const { return sources_.size(); }
  /// Writes [row][predictor][padded draws]. Rows computed together share the loads of their coefficients.
  void compute(std::size_t first, std::size_t count, std::span<double> values) const;

 private:
  /// Adjacent coefficients, of which each row takes at most one.
  struct Source {
    const double* coefficients = nullptr;
    const std::int32_t* index = nullptr;  ///< Null if there is only one.
    std::size_t width = 1;                ///< An index from here on takes none.
    const double* values = nullptr;       ///< What it multiplies; null for 1.
  };

  struct Term {
    const double* coefficient;
    double value;
  };

  /// The distribution of one grouping's effects.
  struct Population {
    const Grouping* grouping;
    std::vector<EffectRecord> effects;
    std::vector<double> factor;  ///< The covariance's Cholesky factor, as [effect][effect][padded draws].
    std::uint64_t key;
  };

  void add_fixed_sources(const ParameterDraws& draws);
  void add_new_group(const Population& population, std::size_t row, double* values) const;

  const Design& design_;
  std::size_t stride_;
  std::vector<std::vector<Source>> sources_;  ///< Of each predictor.
  std::vector<Population> populations_;
};

}  // namespace halfturn::prediction
