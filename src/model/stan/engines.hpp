// The two engines that run a Stan program.
#pragma once

#include <optional>
#include <string>

#include "model/stan/model.hpp"
#include "model/stan/program.hpp"
#include "model/stan/stanli.hpp"

namespace halfturn::stan {

struct StanliResult {
  std::optional<ModelParts> parts;
  /// Why stanli cannot be trusted with the program, or cannot run it, as a sentence; empty if it can.
  std::string objection;
};

/// With StanEngine::stanli, a program that stanli may compute wrongly gets both parts and an objection.
/// Throws InputError for an error in the program or its data.
StanliResult load_with_stanli(const Stanli& stanli, const Program& program);

/// `reason` is a sentence that says why this engine is used, or empty. Throws InputError.
ModelParts load_compiled(const Program& program, const std::string& reason);

/// For a library with BridgeStan's interface, which `name` stands for in messages. Throws InputError.
std::unique_ptr<Bridge> construct_from_library(const std::filesystem::path& library,
                                               const std::filesystem::path& name, const std::string& data,
                                               const StanOptions& options);

/// The message for a model's objection to its data.
std::string format_setup_error(const std::filesystem::path& name, std::string_view message);

}  // namespace halfturn::stan
