// Regresses a constant on the columns, and verifies the fit row by row.
#include "model/regression/intercept.hpp"

#include <algorithm>
#include <cmath>

#include "base/collective.hpp"
#include "base/linear_algebra.hpp"

namespace halfturn::regression {
namespace {

using Columns = std::span<const std::span<const double>>;

/// The Gram matrix of more columns costs as much as the fit.
constexpr std::size_t max_column_count = 2000;
constexpr std::size_t chunk_rows = 512;
/// The squared norm, relative to its own, below which a column counts as a combination of earlier ones.
constexpr double dependence_tolerance = 1e-10;
/// The recoded model differs from the original by this relative amount at most.
constexpr double residual_tolerance = 1e-12;

/// The mean products of the columns and of a last column of ones.
Matrix compute_gram(Columns columns, const Design& design) {
  const auto size = static_cast<Index>(columns.size()) + 1;
  Matrix gram = Matrix::Zero(size, size);
  for (std::size_t first = 0; first < design.rows; first += chunk_rows) {
    Matrix chunk = Matrix::Ones(std::min(chunk_rows, design.rows - first), size);
    for (std::size_t j = 0; j < columns.size(); ++j)
      chunk.col(j) = view(columns[j].subspan(first, chunk.rows()));
    gram += cross_product(chunk, chunk);
  }
  design.team->sum(span_of(gram));
  return gram / static_cast<double>(design.team_rows);
}

/// Cholesky elimination in column order, until the constant is eliminated. Empty if it never is.
std::vector<Index> select_spanning_columns(Matrix gram) {
  const Index last = gram.rows() - 1;
  const Eigen::VectorXd squares = gram.diagonal();
  std::vector<Index> selected;
  for (Index j = 0; j < last; ++j) {
    if (!(gram(j, j) > dependence_tolerance * squares[j])) continue;
    selected.push_back(j);
    const Eigen::VectorXd column = gram.col(j).tail(last - j) / std::sqrt(gram(j, j));
    gram.bottomRightCorner(last - j, last - j).noalias() -= column * column.transpose();
    if (gram(last, last) < dependence_tolerance) return selected;
  }
  return {};
}

Eigen::VectorXd compute_residuals(Columns columns, std::span<const double> weights, std::size_t row_count) {
  Eigen::VectorXd residuals = Eigen::VectorXd::Ones(row_count);
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (weights[j] != 0) residuals -= weights[j] * view(columns[j]);
  }
  return residuals;
}

std::optional<ConstantSpan> find_indicator_span(const Design& design) {
  for (const IndexedColumns& block : design.indexed) {
    const bool is_partial = !block.values.empty() || std::ranges::count(block.index, block.width) > 0;
    if (any(*design.team, is_partial)) continue;
    ConstantSpan span{.weights = std::vector<double>(design.columns.size()), .pivot = block.first};
    std::fill_n(&span.weights[block.first], block.width, 1);
    while (design.columns[span.pivot].mean == 0) ++span.pivot;
    return span;
  }
  return std::nullopt;
}

std::optional<ConstantSpan> find_dense_span(const Design& design) {
  std::vector<std::span<const double>> columns;
  columns.reserve(design.dense.size());
  for (const DenseColumn& column : design.dense) columns.emplace_back(column.values);
  const std::optional<ConstantSpan> dense = find_constant_span(columns, design);
  if (!dense) return std::nullopt;
  ConstantSpan span{.weights = std::vector<double>(design.columns.size()),
                    .pivot = design.dense[dense->pivot].column};
  for (std::size_t j = 0; j < columns.size(); ++j) span.weights[design.dense[j].column] = dense->weights[j];
  return span;
}

}  // namespace

std::optional<ConstantSpan> find_constant_span(Columns columns, const Design& design) {
  // As many columns as rows span any vector, which says nothing about the model.
  if (columns.empty() || columns.size() > max_column_count || columns.size() >= design.team_rows)
    return std::nullopt;
  const Matrix gram = compute_gram(columns, design);
  const std::vector<Index> selected = select_spanning_columns(gram);
  const std::optional<Matrix> factor = selected.empty() ? std::nullopt : cholesky(gram(selected, selected));
  if (!factor) return std::nullopt;
  const Matrix inverse = outer_square(invert_upper(*factor));
  ConstantSpan span{.weights = std::vector<double>(columns.size())};
  for (int refinement = 0; refinement < 3; ++refinement) {
    const Eigen::VectorXd residuals = compute_residuals(columns, span.weights, design.rows);
    Vector products(selected.size());
    for (std::size_t k = 0; k < selected.size(); ++k) products[k] = residuals.dot(view(columns[selected[k]]));
    design.team->sum(products.span());
    const Vector step = inverse * products / static_cast<double>(design.team_rows);
    for (std::size_t k = 0; k < selected.size(); ++k) span.weights[selected[k]] += step[k];
  }
  for (const Index j : selected) {
    if (std::abs(span.weights[j]) * std::sqrt(gram(j, j)) < dependence_tolerance) span.weights[j] = 0;
  }
  const Eigen::VectorXd residuals = compute_residuals(columns, span.weights, design.rows);
  if (any(*design.team, !(residuals.array().abs() < residual_tolerance).all())) return std::nullopt;
  while (span.weights[span.pivot] == 0) ++span.pivot;
  return span;
}

std::optional<ConstantSpan> find_constant_span(const Design& design) {
  std::optional<ConstantSpan> span = find_indicator_span(design);
  if (!span) span = find_dense_span(design);
  if (span) span->pivot_label = design.columns[span->pivot].label;
  return span;
}

void replace_column_by_intercept(Design& design, std::size_t pivot) {
  design.intercept = true;
  design.columns.erase(design.columns.begin() + pivot);
  std::erase_if(design.dense, [&](const DenseColumn& column) { return column.column == pivot; });
  for (DenseColumn& column : design.dense) column.column -= column.column > pivot ? 1 : 0;
  for (IndexedColumns& block : design.indexed) {
    if (block.first > pivot) {
      --block.first;
    } else if (const std::size_t removed = pivot - block.first; removed < block.width) {
      --block.width;
      for (std::int32_t& index : block.index)
        index = index == removed ? block.width : index - (index > removed ? 1 : 0);
    }
  }
  std::erase_if(design.indexed, [](const IndexedColumns& block) { return block.width == 0; });
}

}  // namespace halfturn::regression
