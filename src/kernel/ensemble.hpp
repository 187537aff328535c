// All the chains of a run, advanced together so that their evaluations are batched.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "halfturn/model.hpp"
#include "halfturn/team.hpp"
#include "kernel/chain.hpp"
#include "reference/reference.hpp"

namespace halfturn {

class Block;

class Ensemble {
 public:
  /// The chains start at 0, under the identity reference. Every member of the team holds them all, and owns
  /// an equal share.
  Ensemble(const Model& model, std::size_t chains, std::uint64_t seed, Executor& executor,
           Team& team = team_of_one());
  ~Ensemble();

  /// Runs `job` for every chain, to its end. A job touches nothing that another chain's job writes.
  /// A member runs its own chains first, and then the others' from their tapes, if they have any.
  void run(const std::function<Task<>(Chain&)>& job);
  /// The same for a job that visits points far outside the posterior, where the model may throw. Such a point
  /// has an infinite potential.
  void run_rejecting_errors(const std::function<Task<>(Chain&)>& job);
  /// run() for this member's own chains alone.
  void run_own(const std::function<Task<>(Chain&)>& job);

  /// Changes coordinates; the chains stay where they are in the model's.
  void set_reference(SharedReference reference);
  const Reference& reference() const { return *reference_; }
  const SharedReference& shared_reference() const { return reference_; }

  /// Makes kicks exact from now on, for a model whose rough gradients are too rough.
  void forbid_rough_gradients();
  bool has_rough_gradients() const { return traits_.has_rough; }

  /// Evaluates `twin` from now on, which differs from the model in its rough gradients alone. Each of those
  /// looks at this share of the rows.
  void take_kicks_from(std::unique_ptr<Model> twin, double share);

  /// The predicted nanoseconds of one evaluation, with its change of coordinates.
  double cost(Want want) const;
  /// The counts so far, summed over chains.
  Counts counts() const;
  /// The same, and resets them.
  Counts take_counts();

  std::vector<Chain>& chains() { return chains_; }
  const std::vector<Chain>& chains() const { return chains_; }
  std::span<Chain> own_chains() const { return own_; }
  const Model& model() const { return model_; }
  Index dimension() const { return reference_->dimension(); }
  Executor& executor() const { return executor_; }
  Team& team() const { return team_; }
  /// The evaluator that serves this chain: for its own job, or for anyone between runs.
  Evaluator& evaluator(const Chain& chain) const;

 private:
  void deal_blocks(const Model& model);
  void run_blocks(std::size_t first, std::size_t count, const std::function<Task<>(Chain&)>& job);
  void exchange_tapes();

  const Model& model_;
  std::unique_ptr<Model> twin_;
  double kick_share_ = 1;
  bool reject_errors_ = false;
  Traits traits_;
  Executor& executor_;
  Team& team_;
  SharedReference reference_;
  std::vector<Chain> chains_;
  std::span<Chain> own_;
  std::vector<std::unique_ptr<Block>> blocks_;  ///< Those of its own chains come first.
  std::size_t own_blocks_ = 0;
  std::vector<Block*> block_of_;
};

}  // namespace halfturn
