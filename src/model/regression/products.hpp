// The products of a tile with coefficients, with scores, and with itself.
//
// Each point has its own chain of operations, the same whether it comes alone or with another.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "base/simd.hpp"
#include "model/regression/tiles.hpp"

namespace halfturn::regression {

/// Calls visit(column, address) for each piece, with the address of its value in the tile's row `row`.
template <class Real, class Visit>
HALFTURN_INLINE void for_each_address(const TiledMatrix& matrix, const Tile& tile, std::size_t row,
                                      Visit visit) {
  const float* singles = matrix.single({}) + row;
  const Piece* singles_end = std::is_same_v<Real, float> ? tile.end : tile.inexact;
  const Piece* piece = tile.begin;
  for (; piece != singles_end; ++piece) visit(piece->column, singles + piece->slot * tile_rows);
  if constexpr (std::is_same_v<Real, double>) {
    for (; piece != tile.end; ++piece) visit(piece->column, piece->exact + row);
  }
}

/// Calls visit(column, values) for each piece, with the strip that starts at the tile's row `row`.
template <class Real, class Visit>
HALFTURN_INLINE void for_each_piece(const TiledMatrix& matrix, const Tile& tile, std::size_t row,
                                    Visit visit) {
  for_each_address<Real>(matrix, tile, row, [&](std::size_t column, const auto* x) {
    visit(column, simd::Strip<Real>::load(x));
  });
}

/// Calls visit(column, value) for each cell that is stored of one row.
template <class Visit>
HALFTURN_INLINE void for_each_in_row(const TiledMatrix& matrix, std::size_t row, Visit visit) {
  for_each_address<double>(matrix, matrix.tiles()[row / tile_rows], row % tile_rows,
                           [&](std::size_t column, const auto* x) { visit(column, *x); });
}

/// One or two points share each load of the matrix; more would not fit the registers of every processor.
template <class Number, std::size_t points>
using PerPoint = std::array<Number*, points>;

/// Writes the linear predictors of the tiles' rows.
template <class Real, std::size_t points>
[[gnu::flatten]] void predict(const TiledMatrix& matrix, std::span<const Tile> tiles,
                              PerPoint<const Real, points> coefficients, PerPoint<Real, points> predictors) {
  using S = simd::Strip<Real>;
  // A lone point takes two strips at once, since one would leave the multipliers waiting.
  constexpr bool wide = points == 1 && 2 * S::size <= tile_rows;
  constexpr std::size_t apart = wide ? S::size : 0;
  for (std::size_t row = 0; row < tiles.size() * tile_rows; row += S::size + apart) {
    S first;
    S second;
    for_each_address<Real>(
        matrix, tiles[row / tile_rows], row % tile_rows, [&](std::size_t column, const auto* x) {
          const S values = S::load(x);
          first = multiply_add(values, coefficients.front()[column], first);
          if constexpr (wide) second = multiply_add(S::load(x + apart), coefficients.front()[column], second);
          if constexpr (points == 2) second = multiply_add(values, coefficients.back()[column], second);
        });
    first.store(predictors.front() + row);
    if constexpr (wide || points == 2) second.store(predictors.back() + row + apart);
  }
}

/// Adds the scores times each column to `totals`, which has one register's lanes for each column.
template <class Real, std::size_t points>
[[gnu::flatten]] void accumulate(const TiledMatrix& matrix, std::span<const Tile> tiles,
                                 PerPoint<Real, points> scores, PerPoint<Real, points> totals) {
  using S = simd::Strip<Real>;
  for (std::size_t row = 0; row < tiles.size() * tile_rows; row += S::size) {
    const S first = S::load(scores.front() + row);
    const S second = S::load(scores.back() + row);
    for_each_piece<Real>(matrix, tiles[row / tile_rows], row % tile_rows,
                         [&](std::size_t column, const S& x) {
                           const auto add = [&](Real* total, const S& score) {
                             simd::store(total, x.dot(score, simd::load(total)));
                           };
                           add(totals.front() + column * simd::lanes<Real>, first);
                           if constexpr (points == 2) add(totals.back() + column * simd::lanes<Real>, second);
                         });
  }
}

/// Copies a tile's pieces, in doubles, one after another.
HALFTURN_INLINE void unpack(const TiledMatrix& matrix, const Tile& tile, AlignedVector<double>& values) {
  using S = simd::Strip<double>;
  values.resize((tile.end - tile.begin) * tile_rows);
  for (std::size_t row = 0; row < tile_rows; row += S::size) {
    double* to = values.data() + row;
    for_each_piece<double>(matrix, tile, row,
                           [&](std::size_t, const S& x) { x.store(std::exchange(to, to + tile_rows)); });
  }
}

/// For each row of a tile, the sum of x[j] form[j][k] x[k] over its columns, taking each pair once.
[[gnu::flatten]] inline void quadratic_forms(const TiledMatrix& matrix, const Tile& tile, const double* form,
                                             AlignedVector<double>& scratch, double* results) {
  using S = simd::Strip<double>;
  unpack(matrix, tile, scratch);
  for (std::size_t row = 0; row < tile_rows; row += 2 * S::size) {
    const auto strip = [&](std::size_t j, std::size_t half) {
      return S::load(&scratch[j * tile_rows + row + half * S::size]);
    };
    std::fill_n(results + row, 2 * S::size, 0.0);
    for (std::size_t j = 0; j < tile.end - tile.begin; ++j) {
      const double* line = form + tile.begin[j].column * matrix.columns();
      S first;
      S second;
      for (std::size_t k = 0; k <= j; ++k) {
        first = multiply_add(strip(k, 0), line[tile.begin[k].column], first);
        second = multiply_add(strip(k, 1), line[tile.begin[k].column], second);
      }
      multiply_add(first, strip(j, 0), S::load(results + row)).store(results + row);
      multiply_add(second, strip(j, 1), S::load(results + row + S::size)).store(results + row + S::size);
    }
  }
}

/// Adds X' diag(weights) X of one tile to a square matrix. Each pair of columns is added on one side of the
/// diagonal only, not always the same one.
[[gnu::flatten]] inline void add_gram(const TiledMatrix& matrix, const Tile& tile, const double* weights,
                                      AlignedVector<double>& scratch, double* gram) {
  using S = simd::Strip<double>;
  const std::size_t count = tile.end - tile.begin;
  unpack(matrix, tile, scratch);
  constexpr std::size_t strips = tile_rows / S::size;
  for (std::size_t j = 0; j < count; ++j) {
    std::array<S, strips> weighted;
#pragma GCC unroll 8
    for (std::size_t s = 0; s < strips; ++s) {
      weighted[s] = S::load(weights + s * S::size) * S::load(&scratch[j * tile_rows + s * S::size]);
    }
    double* line = gram + tile.begin[j].column * matrix.columns();
    for (std::size_t k = 0; k <= j; ++k) {
      simd::Vector<double> total{};
#pragma GCC unroll 8
      for (std::size_t s = 0; s < strips; ++s) {
        total += weighted[s].dot(S::load(&scratch[k * tile_rows + s * S::size]), simd::Vector<double>{});
      }
      line[tile.begin[k].column] += simd::sum<double>(total);
    }
  }
}

}  // namespace halfturn::regression
