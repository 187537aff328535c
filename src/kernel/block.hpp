// The chains that share an evaluator: it gathers their requests into batches.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "halfturn/model.hpp"
#include "kernel/chain.hpp"
#include "reference/reference.hpp"

namespace halfturn {

class alignas(128) Block {
 public:
  struct Terms {
    const Reference* reference = nullptr;
    bool rough = false;             ///< Whether kicks differ from gradients.
    std::array<double, 6> costs{};  ///< By Want.
    double kick_share = 1;          ///< The passes over the data that a kick with no value counts as.
    bool reject_errors = false;  ///< Whether a point at which the model throws counts as outside its support.
  };

  Block(std::span<Chain> chains, std::unique_ptr<Evaluator> evaluator, Executor& executor)
      : chains_(chains), evaluator_(std::move(evaluator)), executor_(executor) {}

  void run(const std::function<Task<>(Chain&)>& job, const Terms& terms);
  Evaluator& evaluator() const { return *evaluator_; }

 private:
  bool choose_requests(bool rough);
  void recall_or_evaluate(const Terms& terms);
  void evaluate(const Terms& terms);
  void evaluate_rejecting_errors(const Batch& batch, std::size_t dimension);
  void deliver(const Batch& batch, const Terms& terms);

  std::span<Chain> chains_;
  std::unique_ptr<Evaluator> evaluator_;
  Executor& executor_;
  std::vector<Chain*> chosen_;
  std::vector<Chain*> recalled_;
  Vector positions_;
  Vector gradients_;
  Vector log_densities_;
};

}  // namespace halfturn
