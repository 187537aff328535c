// Matrix products and decompositions, compiled once because Eigen's are slow to instantiate.
#pragma once

#include <optional>

#include "base/vector.hpp"

namespace halfturn {

Matrix product(const Matrix& left, const Matrix& right);
/// left' * right
Matrix cross_product(const Matrix& left, const Matrix& right);
/// matrix * matrix'
Matrix outer_square(const Matrix& matrix);

/// The upper triangular R with R'R = matrix, or nothing unless the matrix is positive definite.
std::optional<Matrix> cholesky(const Matrix& matrix);
Matrix invert_upper(const Matrix& upper);

/// Of the magnitude of a square matrix's determinant.
double get_log_determinant(const Matrix& matrix);

/// A symmetric matrix as vectors * diag(values) * vectors', with the values rising.
struct Spectrum {
  Eigen::VectorXd values;
  Matrix vectors;
};
Spectrum decompose_symmetric(const Matrix& matrix);

struct InverseFactor {
  Matrix factor;              ///< Upper triangular; factor * factor' is the inverse of the Hessian.
  bool was_repaired = false;  ///< The Hessian was not positive definite.
};
/// Unless `hessian` is positive definite, first replaces its eigenvalues by their magnitudes. Returns nothing
/// if it is not finite.
std::optional<InverseFactor> invert_hessian(Matrix& hessian);

/// Orthonormal columns that span those of `matrix`, but for directions lost in rounding.
Matrix orthonormal_basis(const Matrix& matrix);

}  // namespace halfturn
