// Warm-up for models that have a gradient and no value.
#pragma once

#include "warmup/pilot.hpp"

namespace halfturn {

/// Throws InputError if the model has no value and the options' method needs one.
void require_suitable_method(const Model& model, const Options& options);

/// Refits the reference to draws of Picard phases until it stops changing. Returns the last of those draws in
/// the model's coordinates, one in each column.
Matrix adapt_without_values(Pilots& pilots);

}  // namespace halfturn
