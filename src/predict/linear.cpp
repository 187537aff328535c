// Each row is a short list of coefficients and what they multiply, whether dense, factor or group.
#include "predict/linear.hpp"

#include <algorithm>
#include <cmath>

#include "halfturn/random.hpp"
#include "predict/strips.hpp"

namespace halfturn::prediction {
namespace {

const double* data_or_null(const std::vector<double>& values) {
  return values.empty() ? nullptr : values.data();
}

/// Turns the lower triangle of each draw's correlation matrix, [size][size][stride], into its Cholesky
/// factor.
void factorise(std::vector<double>& matrices, std::size_t size, std::size_t stride) {
  for (std::size_t draw = 0; draw < stride; ++draw) {
    const auto at = [&](std::size_t i, std::size_t j) -> double& {
      return matrices[(i * size + j) * stride + draw];
    };
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        double rest = i == j ? 1 : at(i, j);
        for (std::size_t k = 0; k < j; ++k) rest -= at(i, k) * at(j, k);
        at(i, j) = i == j ? std::sqrt(std::max(rest, 0.0)) : at(j, j) > 0 ? rest / at(j, j) : 0;
      }
    }
  }
}

std::vector<double> covariance_factor(const GroupRecord& group, const ParameterDraws& draws) {
  const std::size_t size = group.effects.size();
  const std::size_t stride = draws.stride();
  std::vector<double> factor(size * size * stride);
  for (const CorrelationRecord& pair : group.correlations) {
    const auto [low, high] = std::minmax(pair.first, pair.second);
    if (high >= size) refuse_damaged("a correlation names no effect");
    std::copy_n(draws.column(pair.column), stride, &factor[(high * size + low) * stride]);
  }
  factorise(factor, size, stride);
  for (std::size_t i = 0; i < size; ++i) {
    const double* sd = draws.column(group.effects[i].sd);
    for (std::size_t k = 0; k < size * stride; ++k) factor[i * size * stride + k] *= sd[k % stride];
  }
  return factor;
}

}  // namespace

Linear::Linear(const Design& design, const Record& record, const ParameterDraws& draws, bool draw_new,
               std::uint64_t key)
    : design_(design), stride_(draws.stride()), sources_(record.predictors()) {
  add_fixed_sources(draws);
  if (design.groupings.size() > record.groups.size()) refuse_damaged("it lacks a grouping");
  for (std::size_t g = 0; g < design.groupings.size(); ++g) {
    const Grouping& grouping = design.groupings[g];
    const GroupRecord& group = record.groups[g];
    for (const EffectRecord& effect : group.effects) {
      if (effect.predictor >= predictors() || effect.effect >= grouping.effects.size())
        refuse_damaged("it has an effect that the formula lacks");
      sources_[effect.predictor].push_back({draws.variable(effect.variable, grouping.fitted_levels),
                                            grouping.index.data(), grouping.fitted_levels,
                                            data_or_null(grouping.effects[effect.effect].values)});
    }
    if (draw_new && grouping.levels.size() > grouping.fitted_levels) {
      populations_.push_back(
          {&grouping, group.effects, covariance_factor(group, draws), make_key(key, g, 0)});
    }
  }
}

void Linear::add_fixed_sources(const ParameterDraws& draws) {
  const std::size_t first_slope = design_.intercept ? 1 : 0;
  const std::size_t width = first_slope + design_.columns.size();
  const double* coefficients = draws.variable("b", predictors() * width);
  for (std::vector<Source>& sources : sources_) {
    const auto slope = [&](std::size_t column) { return coefficients + (first_slope + column) * stride_; };
    if (design_.intercept) sources.push_back({coefficients});
    for (const DenseColumn& dense : design_.dense) {
      sources.push_back({.coefficients = slope(dense.column), .values = dense.values.data()});
    }
    for (const IndexedColumns& indexed : design_.indexed) {
      sources.push_back(
          {slope(indexed.first), indexed.index.data(), indexed.width, data_or_null(indexed.values)});
    }
    coefficients += width * stride_;
  }
}

void Linear::compute(std::size_t first, std::size_t count, std::span<double> values) const {
  std::vector<Term> terms;
  std::vector<std::size_t> ends;
  for (std::size_t row = first; row < first + count; ++row) {
    for (const std::vector<Source>& sources : sources_) {
      for (const Source& source : sources) {
        const std::size_t index = source.index == nullptr ? 0 : source.index[row];
        const double value = source.values == nullptr ? 1 : source.values[row];
        if (index < source.width && value != 0)
          terms.push_back({source.coefficients + index * stride_, value});
      }
      ends.push_back(terms.size());
    }
  }
  // A stretch of every coefficient's draws stays in the cache while all the rows use it.
  constexpr std::size_t stretch = 16 * Strip::size;
  for (std::size_t start = 0; start < stride_; start += stretch) {
    for (std::size_t line = 0; line < ends.size(); ++line) {
      const std::span<const Term> own(terms.data() + (line == 0 ? 0 : ends[line - 1]),
                                      terms.data() + ends[line]);
      const double offset = design_.offset.empty() ? 0 : design_.offset[first + line / predictors()];
      fill_strips(values.subspan(line * stride_ + start, std::min(stretch, stride_ - start)),
                  [&](std::size_t at) {
                    Strip total(offset);
                    for (const Term& term : own)
                      total = multiply_add(Strip::load(term.coefficient + start + at), term.value, total);
                    return total;
                  });
    }
  }
  for (const Population& population : populations_) {
    for (std::size_t k = 0; k < count; ++k)
      add_new_group(population, first + k, &values[k * predictors() * stride_]);
  }
}

/// The normal draws are keyed by the group's name, so all its rows get the same effects, in any table.
void Linear::add_new_group(const Population& population, std::size_t row, double* values) const {
  const Grouping& grouping = *population.grouping;
  const std::size_t level = grouping.index[row];
  if (level < grouping.fitted_levels) return;
  std::uint64_t key = population.key;
  for (const unsigned char letter : grouping.levels[level]) key = make_key(key, 1, letter);
  const std::size_t size = population.effects.size();
  std::vector<double> normals(stride_);
  for (std::size_t j = 0; j < size; ++j) {
    Random(make_key(key, 2, j)).fill_normal(normals);
    for (std::size_t i = j; i < size; ++i) {
      const EffectRecord& effect = population.effects[i];
      const std::vector<double>& multiplied = grouping.effects[effect.effect].values;
      const double value = multiplied.empty() ? 1 : multiplied[row];
      const double* factor = &population.factor[(i * size + j) * stride_];
      double* total = values + effect.predictor * stride_;
      fill_strips({total, stride_}, [&](std::size_t at) {
        return multiply_add(Strip::load(factor + at) * value, Strip::load(&normals[at]),
                            Strip::load(total + at));
      });
    }
  }
}

}  // namespace halfturn::prediction
