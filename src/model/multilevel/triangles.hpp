// Cholesky factors of small matrices, whose entries may be numbers or whole registers of them.
//
// Matrices are stored by rows. `Size` is an integer, or a std::integral_constant so that the loops vanish.
#pragma once

#include <cmath>
#include <cstddef>

#include "base/simd.hpp"

namespace halfturn::multilevel {

using Lanes = simd::Vector<double>;
inline constexpr std::size_t lane_count = simd::lanes<double>;

HALFTURN_INLINE double square_root(double x) { return std::sqrt(x); }
HALFTURN_INLINE Lanes square_root(Lanes x) {
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < lane_count; ++lane) x[lane] = std::sqrt(x[lane]);
  return x;
}

/// A view of a lower triangular matrix L, with the reciprocals of its diagonal.
template <class Number, class Size = std::size_t>
struct Triangle {
  Number* cells;
  Number* reciprocals;
  Size size;

  HALFTURN_INLINE Number& operator()(std::size_t i, std::size_t j) const { return cells[i * size + j]; }

  /// Replaces the lower half of a positive definite matrix by the L for which it is L L'.
  HALFTURN_INLINE void factorize() const {
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        Number rest = (*this)(i, j);
        for (std::size_t k = 0; k < j; ++k) rest -= (*this)(i, k) * (*this)(j, k);
        (*this)(i, j) = j < i ? rest * reciprocals[j] : square_root(rest);
      }
      reciprocals[i] = 1 / (*this)(i, i);
    }
  }

  HALFTURN_INLINE void find_reciprocals() const {
    for (std::size_t i = 0; i < size; ++i) reciprocals[i] = 1 / (*this)(i, i);
  }

  /// x <- L^-1 x, for entries that lie `step` apart.
  HALFTURN_INLINE void solve(Number* x, std::size_t step = 1) const {
    for (std::size_t i = 0; i < size; ++i) {
      Number rest = x[i * step];
      for (std::size_t k = 0; k < i; ++k) rest -= (*this)(i, k) * x[k * step];
      x[i * step] = rest * reciprocals[i];
    }
  }

  /// x <- L^-T x
  HALFTURN_INLINE void solve_transposed(Number* x, std::size_t step = 1) const {
    for (std::size_t back = 1; back <= size; ++back) {
      const std::size_t i = size - back;
      Number rest = x[i * step];
      for (std::size_t k = i + 1; k < size; ++k) rest -= (*this)(k, i) * x[k * step];
      x[i * step] = rest * reciprocals[i];
    }
  }

  /// Entry i of L x.
  HALFTURN_INLINE Number times(const Number* x, std::size_t i) const {
    Number total = (*this)(i, 0) * x[0];
    for (std::size_t k = 1; k <= i; ++k) total += (*this)(i, k) * x[k];
    return total;
  }

  /// Entry i of L' x.
  HALFTURN_INLINE Number transposed_times(const Number* x, std::size_t i, std::size_t step = 1) const {
    Number total = (*this)(i, i) * x[i * step];
    for (std::size_t k = i + 1; k < size; ++k) total += (*this)(k, i) * x[k * step];
    return total;
  }

  /// Replaces a gradient B in the lower half of L by the symmetric gradient in L L', which is L^-T S L^-1
  /// with S the lower half of L' B / 2, mirrored.
  HALFTURN_INLINE void pull_back(Number* gradient) const {
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j <= i; ++j)
        gradient[j * size + i] = gradient[i * size + j] = 0.5 * transposed_times(gradient + j, i, size);
    }
    for (std::size_t i = 0; i < size; ++i) solve_transposed(gradient + i * size);
    for (std::size_t j = 0; j < size; ++j) solve_transposed(gradient + j, size);
  }
};

}  // namespace halfturn::multilevel
