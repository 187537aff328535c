// Eigen's dense products and decompositions.
#include "base/linear_algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>

namespace halfturn {

Matrix product(const Matrix& left, const Matrix& right) { return left * right; }

Matrix cross_product(const Matrix& left, const Matrix& right) { return left.transpose() * right; }

Matrix outer_square(const Matrix& matrix) { return matrix * matrix.transpose(); }

std::optional<Matrix> cholesky(const Matrix& matrix) {
  if (!matrix.allFinite()) return std::nullopt;
  const Eigen::LLT<Matrix> factors(matrix);
  if (factors.info() != Eigen::Success) return std::nullopt;
  return Matrix(factors.matrixU());
}

Matrix invert_upper(const Matrix& upper) {
  Matrix inverse = Matrix::Identity(upper.rows(), upper.cols());
  upper.triangularView<Eigen::Upper>().solveInPlace(inverse);
  return inverse;
}

double get_log_determinant(const Matrix& matrix) {
  return matrix.size() == 0 ? 0 : matrix.partialPivLu().matrixLU().diagonal().array().abs().log().sum();
}

Spectrum decompose_symmetric(const Matrix& matrix) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(matrix);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

std::optional<InverseFactor> invert_hessian(Matrix& hessian) {
  if (!hessian.allFinite()) return std::nullopt;
  if (const auto root = cholesky(hessian)) return InverseFactor{invert_upper(*root)};
  const Eigen::VectorXd scales = hessian.diagonal().cwiseAbs().cwiseMax(1e-12).cwiseSqrt();
  const auto unscale = scales.cwiseInverse().asDiagonal();
  const Spectrum spectrum = decompose_symmetric(unscale * hessian * unscale);
  const Eigen::VectorXd roots = spectrum.values.cwiseAbs().cwiseMax(1e-10).cwiseSqrt();
  hessian = outer_square(scales.asDiagonal() * spectrum.vectors * roots.asDiagonal());
  if (const auto root = cholesky(hessian)) return InverseFactor{invert_upper(*root), true};
  return std::nullopt;
}

Matrix orthonormal_basis(const Matrix& matrix) {
  const Spectrum gram = decompose_symmetric(cross_product(matrix, matrix));
  const Index rank = (gram.values.array() > 1e-9 * gram.values.maxCoeff()).count();
  const Eigen::VectorXd lengths = gram.values.tail(rank).cwiseSqrt();
  return product(matrix, gram.vectors.rightCols(rank) * lengths.cwiseInverse().asDiagonal());
}

}  // namespace halfturn
