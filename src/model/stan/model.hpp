// A Stan model as the sampler sees it.
#pragma once

#include <memory>
#include <string>

#include "halfturn/model.hpp"
#include "model/stan/handles.hpp"

namespace halfturn::stan {

/// What an engine provides. All but the handle is optional.
struct ModelParts {
  std::unique_ptr<Bridge> handle;
  Description description;
  /// Makes a handle for another thread.
  BridgeFactory make_handle;
  /// stanli runs generated quantities even when only the parameters are asked for. So where they fail, the
  /// parameters come from the handle that this makes, on first need; it may return null.
  BridgeFactory make_handle_without_generated;
  /// The reason to give for a finite log density whose gradient is not finite.
  std::string infinite_gradient_reason;
  /// Whether a long run should suggest the compiled engine if its gradients are slow.
  bool may_be_faster_compiled = false;
  bool calls_solver = false;  ///< As in HasSolvers.
};

std::unique_ptr<Model> make_model(ModelParts parts);

}  // namespace halfturn::stan
