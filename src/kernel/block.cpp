// Runs a block's chains until each waits, evaluates what they wait for in one batch, and repeats.
#include "kernel/block.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "halfturn/error.hpp"
#include "kernel/tape.hpp"

namespace halfturn {
namespace {

bool wants_value(Want want) { return want >= Want::value_and_kick; }
bool wants_gradient(Want want) { return want != Want::nothing && want != Want::value; }
bool wants_kick(Want want) { return want == Want::kick || want == Want::value_and_kick; }

std::span<double> room(Vector& buffer, std::size_t size) {
  if (buffer.span().size() < size) buffer = Vector(static_cast<Index>(size));
  return buffer.span().first(size);
}

}  // namespace

void Block::run(const std::function<Task<>(Chain&)>& job, const Terms& terms) {
  std::vector<Task<>> tasks;
  tasks.reserve(chains_.size());
  for (Chain& chain : chains_) {
    chain.request = {};
    if (tasks.emplace_back(job(chain)).await_ready()) tasks.back().await_resume();
  }
  while (choose_requests(terms.rough)) {
    executor_.check_interrupt();
    if (chains_.front().tape == nullptr) {
      evaluate(terms);
    } else {
      recall_or_evaluate(terms);
    }
    for (Chain* chain : chosen_) {
      std::exchange(chain->request.waiter, nullptr).resume();
      Task<>& task = tasks[chain - chains_.data()];
      if (task.done()) task.await_resume();
    }
  }
}

/// Requests of different kinds cannot share a batch when kicks are rough. Serving the cheapest kind first
/// lets the chains fall back into step at the dear ones.
bool Block::choose_requests(bool rough) {
  Want cheapest = Want::value;
  for (const Chain& chain : chains_) {
    if (chain.request.waiter && chain.request.count > 0) cheapest = std::min(cheapest, chain.request.want);
  }
  chosen_.clear();
  for (Chain& chain : chains_) {
    if (chain.request.waiter && (!rough || chain.request.want <= cheapest)) chosen_.push_back(&chain);
  }
  return !chosen_.empty();
}

void Block::recall_or_evaluate(const Terms& terms) {
  recalled_.clear();
  std::erase_if(chosen_, [&](Chain* chain) {
    if (!chain->tape->recall_answer(*chain)) return false;
    recalled_.push_back(chain);
    return true;
  });
  evaluate(terms);
  for (Chain* chain : chosen_) chain->tape->record_answer(*chain);
  chosen_.insert(chosen_.end(), recalled_.begin(), recalled_.end());
}

void Block::evaluate(const Terms& terms) {
  const std::size_t dimension = terms.reference->dimension();
  const auto any = [&](auto wants) {
    return std::ranges::any_of(chosen_, [&](const Chain* chain) { return wants(chain->request.want); });
  };
  Batch batch{.rough = terms.rough && any(wants_kick)};
  for (const Chain* chain : chosen_) batch.size += chain->request.count;
  if (batch.size == 0) return;

  const auto positions = room(positions_, batch.size * dimension);
  std::size_t offset = 0;
  for (const Chain* chain : chosen_) {
    for (Index k = 0; k < chain->request.count; ++k, offset += dimension) {
      terms.reference->to_model({chain->request.points + k * dimension, dimension},
                                positions.subspan(offset, dimension));
    }
  }
  batch.positions = positions;
  if (any(wants_value)) batch.log_densities = room(log_densities_, batch.size);
  if (any(wants_gradient)) batch.gradients = room(gradients_, batch.size * dimension);
  if (terms.reject_errors) {
    evaluate_rejecting_errors(batch, dimension);
  } else {
    evaluator_->evaluate(batch);
  }
  deliver(batch, terms);
}

/// After an error each point is evaluated alone, so that its result does not depend on its batch. An error
/// that no point repeats was not caused by the points, and is passed on.
void Block::evaluate_rejecting_errors(const Batch& batch, std::size_t dimension) {
  const auto try_evaluate = [&](const Batch& points) -> std::exception_ptr {
    try {
      evaluator_->evaluate(points);
      return nullptr;
    } catch (const Interrupted&) {
      throw;
    } catch (const std::exception&) {
      return std::current_exception();
    }
  };
  const std::exception_ptr error = try_evaluate(batch);
  if (!error) return;
  bool is_repeated = false;
  for (std::size_t k = 0; k < batch.size; ++k) {
    const auto slice = [k](auto values, std::size_t width) {
      return values.empty() ? values : values.subspan(k * width, width);
    };
    const Batch point{1, slice(batch.positions, dimension), slice(batch.log_densities, 1),
                      slice(batch.gradients, dimension), batch.rough};
    if (!try_evaluate(point)) continue;
    is_repeated = true;
    std::ranges::fill(point.log_densities, NAN);
    std::ranges::fill(point.gradients, NAN);
  }
  if (!is_repeated) std::rethrow_exception(error);
}

void Block::deliver(const Batch& batch, const Terms& terms) {
  const std::size_t dimension = terms.reference->dimension();
  std::size_t point = 0;
  for (Chain* chain : chosen_) {
    Request& request = chain->request;
    if (wants_value(request.want)) {
      const double log_density = batch.log_densities[point];
      request.potential = std::isfinite(log_density) ? -log_density : std::numeric_limits<double>::infinity();
    }
    for (Index k = 0; k < request.count && wants_gradient(request.want); ++k) {
      const std::span gradient(request.gradients + k * dimension, dimension);
      terms.reference->apply_transpose(batch.gradients.subspan((point + k) * dimension, dimension), gradient);
      view(gradient) = -view(gradient);
    }
    point += request.count;
    chain->counts.gradients +=
        static_cast<double>(request.count) * (request.want == Want::kick ? terms.kick_share : 1);
    chain->counts.work += static_cast<double>(request.count) * terms.costs[static_cast<int>(request.want)];
  }
}

}  // namespace halfturn
