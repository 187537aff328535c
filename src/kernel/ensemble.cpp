// Deals the chains into blocks, one for each thread.
#include "kernel/ensemble.hpp"

#include <algorithm>
#include <utility>

#include "base/archive.hpp"
#include "base/shares.hpp"
#include "halfturn/error.hpp"
#include "kernel/block.hpp"
#include "kernel/tape.hpp"

namespace halfturn {
namespace {

/// A model that does not know its cost is taken to be dear, so that warm-up saves gradients.
constexpr double unknown_cost_per_dimension = 500;

}  // namespace

Ensemble::Ensemble(const Model& model, std::size_t chains, std::uint64_t seed, Executor& executor, Team& team)
    : model_(model),
      traits_(model.traits()),
      executor_(executor),
      team_(team),
      reference_(identity_reference(static_cast<Index>(model.dimension()))),
      block_of_(chains) {
  chains_.reserve(chains);
  for (std::size_t index = 0; index < chains; ++index) {
    chains_.emplace_back(index, seed).state.x = Eigen::VectorXd::Zero(dimension());
  }
  own_ = share_of<Chain>(chains_, team.rank(), team.size());
  deal_blocks(model);
}

void Ensemble::deal_blocks(const Model& model) {
  blocks_.clear();
  const auto add_block = [&](std::span<Chain> members) {
    if (members.empty()) return;
    blocks_.push_back(std::make_unique<Block>(members, model.make_evaluator(executor_), executor_));
    for (const Chain& chain : members) block_of_[chain.index] = blocks_.back().get();
  };
  own_blocks_ = traits_.concurrent ? std::min(own_.size(), executor_.concurrency()) : 1;
  for (std::size_t k = 0; k < own_blocks_; ++k) add_block(share_of(own_, k, own_blocks_));
  add_block(std::span(chains_).first(own_.front().index));
  add_block(std::span(chains_).subspan(own_.back().index + 1));
}

Ensemble::~Ensemble() = default;

void Ensemble::run(const std::function<Task<>(Chain&)>& job) {
  run_own(job);
  if (team_.size() == 1) return;
  const bool taped = chains_.front().tape != nullptr;
  if (taped) exchange_tapes();
  for (std::size_t k = own_blocks_; k < blocks_.size(); ++k) run_blocks(k, 1, job);
  const auto strayed = [&](const Chain& chain) {
    return (&chain < own_.data() || &chain > &own_.back()) && chain.tape->strayed();
  };
  if (taped && std::ranges::any_of(chains_, strayed)) {
    throw SamplingError(
        "The ranks round differently, so they cannot share a warm-up. Run them all from one build, on "
        "processors of one type.");
  }
}

void Ensemble::run_rejecting_errors(const std::function<Task<>(Chain&)>& job) {
  reject_errors_ = true;
  run(job);
  reject_errors_ = false;
}

void Ensemble::run_own(const std::function<Task<>(Chain&)>& job) { run_blocks(0, own_blocks_, job); }

void Ensemble::run_blocks(std::size_t first, std::size_t count, const std::function<Task<>(Chain&)>& job) {
  Block::Terms terms{.reference = reference_.get(),
                     .rough = traits_.has_rough,
                     .kick_share = kick_share_,
                     .reject_errors = reject_errors_};
  for (std::size_t want = 0; want < terms.costs.size(); ++want)
    terms.costs[want] = cost(static_cast<Want>(want));
  executor_.for_each(count, [&](std::size_t k) { blocks_[first + k]->run(job, terms); });
}

void Ensemble::exchange_tapes() {
  std::string mine;
  for (Chain& chain : own_) append_piece(mine, chain.tape->take_shared());
  const std::vector<std::string> all = team_.exchange(mine);
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (rank == team_.rank()) continue;
    std::string_view theirs = all[rank];
    for (Chain& chain : share_of<Chain>(chains_, rank, all.size()))
      chain.tape->play(std::string(take_piece(theirs)));
  }
}

void Ensemble::set_reference(SharedReference reference) {
  for (Chain& chain : chains_) {
    chain.state.x = reference->to_whitened(reference_->to_model(chain.state.x));
    chain.state.forget();
  }
  reference_ = std::move(reference);
}

void Ensemble::forbid_rough_gradients() {
  traits_.has_rough = false;
  for (Chain& chain : chains_) chain.state.forget();
}

void Ensemble::take_kicks_from(std::unique_ptr<Model> twin, double share) {
  traits_ = twin->traits();
  deal_blocks(*twin);
  twin_ = std::move(twin);
  kick_share_ = share;
  for (Chain& chain : chains_) chain.state.forget();
}

double Ensemble::cost(Want want) const {
  const auto size = static_cast<double>(dimension());
  const double exact =
      traits_.gradient_cost > 0 ? traits_.gradient_cost : unknown_cost_per_dimension * (size + 4);
  const double overhead = 80 + size + 0.15 * reference_->cost();
  if (!traits_.has_rough) return overhead + exact;
  double share = 1;
  if (want == Want::kick) share = traits_.rough_cost;
  if (want == Want::value) share = traits_.value_cost;
  if (want == Want::value_and_kick) share = traits_.rough_cost + traits_.value_cost;
  return overhead + share * exact;
}

Counts Ensemble::counts() const {
  Counts total;
  for (const Chain& chain : chains_) total += chain.counts;
  return total;
}

Counts Ensemble::take_counts() {
  const Counts total = counts();
  for (Chain& chain : chains_) chain.counts = {};
  return total;
}

Evaluator& Ensemble::evaluator(const Chain& chain) const { return block_of_[chain.index]->evaluator(); }

}  // namespace halfturn
