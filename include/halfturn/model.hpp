// What is sampled: an immutable model, and evaluators that take a batch of points.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfturn/executor.hpp"
#include "halfturn/message.hpp"

namespace halfturn {

/// Points to evaluate, one after another, with room for the results. An empty result is not wanted.
struct Batch {
  std::size_t size = 0;
  std::span<const double> positions;  ///< size x dimension
  std::span<double> log_densities;    ///< size, or empty
  std::span<double> gradients;        ///< size x dimension (of the log density), or empty
  /// The gradients only steer a proposal, so a cheaper approximation will do. It must be one fixed function
  /// of the point, whether or not log densities are wanted too. Log densities are never approximated.
  bool rough = false;
};

/// One column of a run's output.
struct Column {
  std::string name;   ///< As in CmdStan's CSV files: `b.2`, `sigma`, `L.2.1`.
  std::string label;  ///< What users see, such as `log(carat)`; empty if the name says it.
};

/// What a run prints and records about its model.
struct Description {
  std::string name = "density";      ///< An identifier.
  std::vector<std::string> outline;  ///< Lines such as "formula: y ~ x".
  std::vector<std::string> priors;   ///< Lines such as "sigma ~ exponential(1)".
  std::vector<Message> notes;     ///< Sentences that users should read, such as how many rows were dropped.
  std::vector<Message> warnings;  ///< Reasons to doubt any draws of this model, such as a second mode.
  std::string json = "{}";        ///< An object whose keys join run.json.
};

/// What the sampler may assume of a model.
struct Traits {
  bool has_value = true;     ///< False for a score model, which has only a gradient.
  bool concurrent = true;    ///< False: one evaluator, called on the calling thread with all chains at once.
  bool has_rough = false;    ///< Whether Batch::rough changes anything.
  double gradient_cost = 0;  ///< About how many nanoseconds an exact gradient takes, from counts (never
                             ///< from a clock: it steers warm-up). 0 if unknown.
  double rough_cost = 1;     ///< A rough gradient's cost, as a share of gradient_cost.
  double value_cost = 0;     ///< What a log density adds to a rough gradient, as a share of gradient_cost.
};

/// Evaluates a model, and owns whatever scratch memory that takes. Used by one thread at a time.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// A point's results must not depend, to the last bit, on the rest of its batch or on the thread.
  /// A point outside the support gets a log density of -infinity or NaN (and NaN gradients where no log
  /// density is wanted). An exception stops the run.
  virtual void evaluate(const Batch& batch) = 0;

  /// Turns draws (count x dimension) into output rows (count x columns), with one seed a draw for anything
  /// random. By default the draws are copied.
  virtual void report(std::span<const double> positions, std::span<const std::uint64_t> seeds,
                      std::span<double> rows);

  /// The model's own words on the last point that it rejected, if it has any.
  virtual std::string last_rejection() const { return {}; }
};

/// A density on unconstrained space, known up to a constant. It may also derive from the classes of
/// abilities.hpp; samplers ask for those, never for a model's type.
class Model {
 public:
  virtual ~Model() = default;

  virtual std::size_t dimension() const = 0;
  /// The evaluator may use `executor` to spread one large evaluation over idle cores.
  virtual std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const = 0;

  /// By default x.1, x.2, ...
  virtual std::vector<Column> columns() const;
  virtual Traits traits() const { return {}; }
  virtual Description describe() const { return {}; }

  /// The unconstrained point for initial values given as a JSON object of parameters; NaN where the object
  /// leaves a coordinate free. By default it reads the array `x`.
  virtual std::vector<double> unconstrain(std::string_view json) const;

  /// The ability `Ability`, or null if this model lacks it.
  template <class Ability>
  const Ability* ability() const {
    return dynamic_cast<const Ability*>(this);
  }
};

}  // namespace halfturn
