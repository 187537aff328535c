// The Metropolis rule applied to a user's involution.
#include "halfturn/involution.hpp"

#include <algorithm>

#include "base/vector.hpp"
#include "halfturn/error.hpp"
#include "kernel/metropolis.hpp"

namespace halfturn {
namespace {

/// A position followed by a momentum drawn for it.
struct Joined {
  Joined(const Involution& involution, std::span<const double> x, Random& random)
      : values(static_cast<Index>(x.size() + involution.momentum_dimension)), split(x.size()) {
    if (!involution.draw_momentum || !involution.energy || !involution.map || x.empty()) {
      throw InputError("An involution needs a point, and its draw_momentum, energy and map.");
    }
    std::ranges::copy(x, position().begin());
    involution.draw_momentum(x, momentum(), random);
  }

  std::span<double> position() { return values.span().first(split); }
  std::span<double> momentum() { return values.span().subspan(split); }

  Vector values;
  std::size_t split;
};

}  // namespace

InvolutiveStep involutive_step(const Involution& involution, std::span<double> x, Random& random) {
  Joined z(involution, x, random);
  const double before = involution.energy(z.position(), z.momentum());
  involution.map(z.position(), z.momentum());
  const double after = involution.energy(z.position(), z.momentum());
  const Verdict verdict = metropolis(std::isfinite(after) ? before - after : NAN, random);
  if (verdict.accepted) std::ranges::copy(z.position(), x.begin());
  return {verdict.accepted, verdict.probability};
}

double involution_error(const Involution& involution, std::span<const double> x, Random& random) {
  Joined z(involution, x, random);
  const Vector start = z.values;
  involution.map(z.position(), z.momentum());
  involution.map(z.position(), z.momentum());
  return (z.values - start).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

}  // namespace halfturn
