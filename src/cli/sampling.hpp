// What all commands that sample share: the sampler's options, and the way from a recipe to printed output.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "halfturn/options.hpp"
#include "halfturn/recipe.hpp"

namespace halfturn::cli {

struct SamplingRequest {
  Recipe recipe;
  Options options;
  std::optional<std::string> output;
  bool overwrite = false;
  PrintOptions print;
};

/// Appends the arguments that fill in all of `request` but its recipe.
void add_sampling_arguments(std::vector<Argument>& arguments, SamplingRequest& request);

/// Checks the request, makes the model, samples, saves and prints.
ExitStatus run_sampling(SamplingRequest request);

struct ResumeRequest {
  std::string folder;
  std::optional<std::string> data;
  std::optional<std::string> model;
  std::optional<std::size_t> draws;
  std::optional<double> until_ess;
  std::size_t threads = 0;
  PrintOptions print;
};

/// The same for the run in a folder.
ExitStatus resume_sampling(const ResumeRequest& request);

}  // namespace halfturn::cli
