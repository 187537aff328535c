// The measurements and the pictures' data. Each prints lines of JSON.
#pragma once

#include <map>
#include <string>

#include "halfturn/options.hpp"
#include "target.hpp"

namespace halfturn::scaling {

void print_row(const std::map<std::string, double>& figures);

/// Gradients per ESS at stationarity of the published chain, MALA or leapfrog HMC.
void measure_mixing(const Target& target, Method method);

/// Gradients that smoothed Picard HMC needs from the mode to a Wasserstein error of epsilon / sqrt(alpha).
void measure_picard_cost(const Target& target, double epsilon);

/// The error that the method sphmc or published makes when it is asked for `epsilon`.
void measure_error(const Target& target, Method method, double epsilon);

/// Gradients of each chain in the run with the shortest warm-up whose first draws are typical of the target.
void measure_start(const Target& target, Start start);

/// The data of one picture: law, fors, half-turn, chain, phase, recursion or outer.
void trace_picture(const Target& target, const std::string& name);

}  // namespace halfturn::scaling
