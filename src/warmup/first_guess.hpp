// The first reference, from the curvature at a mode, and the chains' places under it.
#pragma once

#include "halfturn/fit.hpp"
#include "kernel/ensemble.hpp"

namespace halfturn {

struct FirstGuess {
  /// Whether the reference is a Laplace approximation, centred on a mode.
  bool laplace = false;
  /// The variance of log importance weights under the reference: at 1 or less its draws are a warm start.
  double weight_variance = INFINITY;
};

/// Sets the ensemble's first reference, and scatters the chains about the modes that they lead to. Where
/// there is no mode to be found, or the mass lies elsewhere, the reference is diagonal and the chains stop
/// short on their way down. `middle` is the centre of the default starts. A chain with initial values keeps
/// the mode that they lie in.
FirstGuess guess_reference(Ensemble& ensemble, const Vector& middle, const Options& options,
                           RunRecord& record);

}  // namespace halfturn
