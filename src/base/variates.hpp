// Random draws from the distributions that responses and priors have.
#pragma once

#include "halfturn/random.hpp"

namespace halfturn {

/// With rate 1.
double draw_gamma(Random& random, double shape);
double draw_beta(Random& random, double first, double second);
double draw_student_t(Random& random, double degrees);
/// Counts are doubles, since a vague prior gives some that no integer holds.
double draw_poisson(Random& random, double mean);
double draw_binomial(Random& random, double trials, double probability);

}  // namespace halfturn
