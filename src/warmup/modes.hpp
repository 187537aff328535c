// Finds the separate modes that descents lead to, and weighs them by mass.
#pragma once

#include <optional>
#include <vector>

#include "halfturn/message.hpp"
#include "warmup/descent.hpp"

namespace halfturn {

// All of these require the ensemble to have the identity reference.

/// A stationary point of V with positive curvature, which a barrier separates from any other.
struct Mode {
  Descent point;
  double log_mass = 0;    ///< By Laplace's approximation, up to a constant.
  bool is_major = false;  ///< It may hold a real fraction of the mass.
};

struct ModeSurvey {
  /// The largest mass first. Empty unless the descents reached at least two separate points.
  std::vector<Mode> modes;
  /// For each descent, the index of its mode, if it has one.
  std::vector<std::optional<std::size_t>> mode_indices;

  /// Set if there are several modes.
  std::optional<Message> make_warning() const;
};

/// Groups the ends of descents by the barriers between them. A group counts as a mode only if a rescaled
/// descent and the Hessian confirm it, since a descent also stalls where the density is badly scaled.
ModeSurvey survey_modes(Ensemble& ensemble, const std::vector<Descent>& ends, const Vector& scales);

/// Whether V has a hump on the segment from `one` to `other`, whose potentials are known, that a chain at the
/// lower of them would seldom cross.
Task<bool> are_separated_by_barrier(Chain& chain, const Descent& one, const Descent& other);

}  // namespace halfturn
