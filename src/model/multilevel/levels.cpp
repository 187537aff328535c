// Runs the change of variables and its gradient over a register of levels at a time.
#include "model/multilevel/levels.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace halfturn::multilevel {
namespace {

using S = simd::Strip<double>;

/// Calls action(size), with the commonest sizes known to the compiler.
template <class Action>
void with_size(std::size_t size, Action action) {
  if (size == 1) return action(std::integral_constant<std::size_t, 1>());
  if (size == 2) return action(std::integral_constant<std::size_t, 2>());
  action(size);
}

/// K = W_remaining W^-1, so that each level's data still point to the same u. W may be singular.
Matrix find_shares(const Factor& factor, const Matrix& whole, const Matrix& remaining) {
  const std::size_t size = factor.effects;
  Matrix shares = remaining;
  Numbers cells(size * size);
  Numbers reciprocals(size);
  const Triangle<double> lower{cells.data(), reciprocals.data(), size};
  for (std::size_t level = 0; level < factor.levels; ++level) {
    cells = whole.row(level);
    for (std::size_t k = 0; k < size; ++k) lower(k, k) += 1e-11 * lower(k, k) + 1e-200;
    lower.factorize();
    for (std::size_t k = 0; k < size; ++k) {
      lower.solve(&shares(level, k * size), factor.stride);
      lower.solve_transposed(&shares(level, k * size), factor.stride);
    }
  }
  return shares;
}

}  // namespace

LevelMap::LevelMap(const Factor& factor, std::shared_ptr<const Information> measured, Matrix remaining,
                   const Numbers& terms, Covariance& covariance, double precision)
    : information(std::move(measured)),
      own(std::move(remaining)),
      pull(terms.segment(factor.first_slot, factor.slots()) / precision) {
  if (own.size() > 0) share = find_shares(factor, information->own, own);
  if (own.size() == 0) own = information->own;
  for (std::size_t level = 0; level < factor.levels; ++level) {
    covariance.root().solve(&pull[level], factor.stride);
    covariance.root().solve_transposed(&pull[level], factor.stride);
  }
  add_pull_of_terms(factor, terms);
}

LevelMap::LevelMap(const Factor& factor, std::shared_ptr<const Information> measured, const Numbers& terms,
                   const Numbers& gradient)
    : information(std::move(measured)),
      own(information->own),
      pull(gradient.segment(factor.first_slot, factor.slots())) {
  add_pull_of_terms(factor, terms);
}

/// b is the gradient in u at the terms, plus W u + K C x.
void LevelMap::add_pull_of_terms(const Factor& factor, const Numbers& terms) {
  add_level_products(factor, own, &terms[factor.first_slot], pull.data());
  Numbers coupled;
  information->earlier.multiply(terms, coupled);
  if (share.size() == 0) pull += coupled;
  if (share.size() > 0) add_level_products(factor, share, coupled.data(), pull.data());
}

/// What the way back needs of one register of levels.
template <class Size>
struct LevelPass::Tape {
  Triangle<Lanes, Size> lower;  ///< L
  Lanes* stiffness;             ///< t W G
  Lanes* pull;                  ///< t h
  Lanes* centre;                ///< L^-1 t G'h
  Lanes* standard;              ///< v

  static std::size_t length(Size size) { return (2 * size + 4) * size; }
  Tape(std::vector<Lanes>& tape, std::size_t first_level, Size size) {
    Lanes* const start = &tape[first_level / lane_count * length(size)];
    lower = {start, start + size * size, size};
    stiffness = lower.reciprocals + size;
    pull = stiffness + size * size;
    centre = pull + size;
    standard = centre + size;
  }
};

LevelPass::LevelPass(const Factor& factor, const LevelMap& map)
    : factor_(factor),
      map_(map),
      coordinates_(factor.slots()),
      reciprocals_(round_up(factor.slots(), S::size), 1.0),
      root_(factor.effects * (factor.effects + 1)),
      tape_(factor.stride / lane_count * Tape<std::size_t>::length(factor.effects)),
      scratch_(factor.effects * (factor.effects + 3)),
      totals_(2 * factor.effects * factor.effects) {}

template <class Size>
void LevelPass::run_forward(Size size, double* levels) {
  const std::size_t stride = factor_.stride;
  const Triangle<Lanes, Size> root{root_.data(), &root_[size * size], size};
  const double precision = precision_;
  Lanes* const row = scratch_.data();
  Lanes squares{};
  for (std::size_t first = 0; first < stride; first += lane_count) {
    const auto at = [&](const auto& array, std::size_t k) {
      return simd::load(array.data() + k * stride + first);
    };
    const Tape<Size> tape(tape_, first, size);
    for (std::size_t i = 0; i < size; ++i) {
      Lanes pull = at(map_.pull, i);
      if (map_.share.size() == 0) pull -= at(coupled_, i);
      for (std::size_t j = 0; j < size && map_.share.size() > 0; ++j)
        pull -= at(map_.share, i * size + j) * at(coupled_, j);
      tape.pull[i] = precision * pull;
      for (std::size_t j = 0; j < size; ++j) row[j] = precision * at(map_.own, i * size + j);
      for (std::size_t j = 0; j < size; ++j) tape.stiffness[i * size + j] = root.transposed_times(row, j);
    }
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j <= i; ++j)
        tape.lower(i, j) = root.transposed_times(tape.stiffness + j, i, size);
      tape.lower(i, i) += 1;
      tape.centre[i] = root.transposed_times(tape.pull, i);
    }
    tape.lower.factorize();
    tape.lower.solve(tape.centre);
    for (std::size_t i = 0; i < size; ++i) tape.standard[i] = tape.centre[i] + at(coordinates_, i);
    tape.lower.solve_transposed(tape.standard);
    for (std::size_t i = 0; i < size; ++i) {
      squares += tape.standard[i] * tape.standard[i];
      simd::store(levels + i * stride + first, root.times(tape.standard, i));
      simd::store(&reciprocals_[i * stride + first], tape.lower.reciprocals[i]);
    }
  }
  squares_ = squares;
}

void LevelPass::forward(const double* coordinates, Covariance& covariance, double precision, Numbers& terms) {
  const std::size_t size = factor_.effects;
  const Triangle<double> root = covariance.root();
  for (std::size_t cell = 0; cell < size * size; ++cell) root_[cell] = Lanes{} + root.cells[cell];
  for (std::size_t k = 0; k < size; ++k) root_[size * size + k] = Lanes{} + root.reciprocals[k];
  precision_ = precision;
  coordinates_.setZero();
  for (std::size_t k = 0; k < size && coordinates != nullptr; ++k)
    std::copy_n(coordinates + k * factor_.levels, factor_.levels, &coordinates_[k * factor_.stride]);
  map_.information->earlier.multiply(terms, coupled_);
  with_size(size, [&](auto known) { run_forward(known, &terms[factor_.first_slot]); });
}

double LevelPass::log_density() const {
  S logs;
  for (std::size_t first = 0; first < reciprocals_.size(); first += S::size)
    logs += log(S::load(&reciprocals_[first]));
  return sum(logs) - simd::sum<double>(squares_) / 2;
}

/// Leaves the gradient in G as the sum of the two halves of `totals_`, of which the second scales with t.
template <class Size>
void LevelPass::run_backward(Size size, const double* level_gradient) {
  const std::size_t stride = factor_.stride;
  const Triangle<Lanes, Size> root{root_.data(), &root_[size * size], size};
  Lanes* const in_levels = scratch_.data();
  Lanes* const in_coordinates = in_levels + size;
  Lanes* const in_target = in_coordinates + size;  // t G'h
  Lanes* const in_square = in_target + size;       // L, and then L L'
  for (std::size_t first = 0; first < stride; first += lane_count) {
    const Tape<Size> tape(tape_, first, size);
    for (std::size_t i = 0; i < size; ++i)
      in_levels[i] = factor_.integrated ? tape.standard[i] : simd::load(level_gradient + i * stride + first);
    // At the conditional mode the likelihood's gradient balances the prior's, so it need not be computed.
    if (factor_.integrated) root.solve_transposed(in_levels);
    for (std::size_t i = 0; i < size; ++i)
      in_coordinates[i] = root.transposed_times(in_levels, i) - tape.standard[i];
    tape.lower.solve(in_coordinates);
    for (std::size_t i = 0; i < size; ++i) in_target[i] = in_coordinates[i];
    tape.lower.solve_transposed(in_target);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j <= i; ++j)
        in_square[i * size + j] = -(tape.standard[i] * in_coordinates[j] + in_target[i] * tape.centre[j]);
      in_square[i * size + i] -= tape.lower.reciprocals[i];
    }
    tape.lower.pull_back(in_square);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        Lanes curved{};
        for (std::size_t k = 0; k < size; ++k)
          curved += tape.stiffness[i * size + k] * in_square[k * size + j];
        totals_[i * size + j] += in_levels[i] * tape.standard[j] + curved;
        totals_[(size + i) * size + j] += tape.pull[i] * in_target[j] + curved;
      }
      simd::store(&coordinates_[i * stride + first], in_coordinates[i]);
      in_levels[i] = -precision_ * root.times(in_target, i);
    }
    for (std::size_t j = 0; j < size; ++j) {
      Lanes total = map_.share.size() == 0 ? in_levels[j] : Lanes{};
      for (std::size_t i = 0; i < size && map_.share.size() > 0; ++i)
        total += simd::load(&map_.share(first, i * size + j)) * in_levels[i];
      simd::store(&coupled_[j * stride + first], total);
    }
  }
}

double LevelPass::backward(Numbers& term_gradient, Covariance& covariance, double* coordinate_gradient) {
  const std::size_t size = factor_.effects;
  std::ranges::fill(totals_, Lanes{});
  with_size(size, [&](auto known) { run_backward(known, &term_gradient[factor_.first_slot]); });
  double in_precision = 0;
  for (std::size_t cell = 0; cell < size * size; ++cell) {
    const auto scaled = simd::sum<double>(totals_[size * size + cell]);
    covariance.gradient()[cell] += simd::sum<double>(totals_[cell]) + scaled;
    in_precision += scaled * covariance.root().cells[cell];
  }
  if (factor_.integrated) return in_precision;
  map_.information->earlier.add_transposed(coupled_, term_gradient);
  for (std::size_t k = 0; k < size; ++k)
    std::copy_n(&coordinates_[k * factor_.stride], factor_.levels, coordinate_gradient + k * factor_.levels);
  return in_precision;
}

}  // namespace halfturn::multilevel
