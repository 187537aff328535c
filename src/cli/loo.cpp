// halfturn loo and halfturn compare: how well fits predict observations that are left out.
#include "halfturn/loo.hpp"

#include "cli/files.hpp"
#include "cli/terminal.hpp"
#include "halfturn/output.hpp"
#include "halfturn/predict.hpp"
#include "io/text.hpp"

namespace halfturn::cli {
namespace {

struct LooRequest {
  std::vector<std::string> fits;
  DataRequest data;
  LooOptions options;
  bool json = false;
  bool pointwise = false;
};

Loo leave_out(const std::string& path, const LooRequest& request, Executor& executor) {
  const Fit fit = load(path, executor);
  if (!request.data.path || !is_regression(fit)) return loo(fit, request.options, executor);
  return loo(fit, request.data.read(fit, executor), request.options, executor);
}

ExitStatus run_loo(const LooRequest& request) {
  const Loo result = leave_out(request.fits[0], request, *request.data.make_executor());
  print(stdout, request.json || request.pointwise ? to_json(result, request.pointwise) : to_text(result));
  print(stderr, io::remarks("Warning: ", result.warnings));
  return exit_done;
}

/// One fit's draws are in memory at a time.
ExitStatus run_compare(const LooRequest& request) {
  if (request.fits.size() < 2)
    throw InputError("Give two or more fits to compare. For one, see 'halfturn loo'.");
  if (request.data.path == "-")
    throw InputError("The table is read once for each fit, so --data must be a file.");
  const auto executor = request.data.make_executor();
  std::vector<Loo> results;
  for (const std::string& path : request.fits) {
    try {
      results.push_back(leave_out(path, request, *executor));
    } catch (const InputError& error) {
      throw InputError(path + ": " + error.what());
    }
  }
  const Comparison comparison = compare(results, request.fits);
  print(stdout, request.json ? to_json(comparison) : to_text(comparison));
  if (request.json) print(stderr, io::remarks("Note: ", comparison.notes));
  print(stderr, io::remarks("Warning: ", comparison.warnings));
  return exit_done;
}

std::vector<Argument> loo_arguments(LooRequest& request, bool several) {
  std::vector<Argument> arguments{
      {several ? "fits" : "fit", "FOLDER", "The output of glm or sample, or a folder of CmdStan CSV files",
       into(request.fits), true, several},
      {"--variable", "NAME",
       "The pointwise log-likelihood of a model other than a regression (default log_lik)",
       into(request.options.variable)},
      {"--json", "", "Print the result as JSON", into(request.json)}};
  if (!several)
    arguments.push_back(
        {"--pointwise", "", "Print JSON with each observation's figures", into(request.pointwise)});
  add_data_arguments(arguments, request.data,
                     "A regression's fitted table (default: where the fit recorded it)");
  return arguments;
}

}  // namespace

Command loo_command() {
  const auto request = std::make_shared<LooRequest>();
  return {.name = "loo",
          .help = "Estimate how well a fit predicts new observations",
          .example = "halfturn loo fit",
          .arguments = loo_arguments(*request, false),
          .run = [request] { return run_loo(*request); }};
}

Command compare_command() {
  const auto request = std::make_shared<LooRequest>();
  return {.name = "compare",
          .help = "Rank fits of the same data by how well they predict",
          .example = "halfturn compare fitA fitB",
          .arguments = loo_arguments(*request, true),
          .run = [request] { return run_compare(*request); }};
}

}  // namespace halfturn::cli
