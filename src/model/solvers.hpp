// A capability of models whose density may call a numerical solver.
#pragma once

namespace halfturn {

class HasSolvers {
 public:
  virtual ~HasSolvers() = default;
  /// If so, a point far from the posterior can take thousands of times longer to evaluate than one within it.
  virtual bool calls_solver() const = 0;
};

}  // namespace halfturn
