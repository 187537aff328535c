// halfturn predict: applies a saved regression to the rows of a table.
#include "halfturn/predict.hpp"

#include <algorithm>

#include "cli/files.hpp"
#include "cli/prediction_csv.hpp"
#include "cli/terminal.hpp"
#include "halfturn/output.hpp"
#include "io/text.hpp"

namespace halfturn::cli {
namespace {

struct PredictRequest {
  std::string fit;
  DataRequest data;
  PredictOptions options;
  std::vector<Quantity> quantities;
  double interval = 0.9;
  bool each_draw = false;
  std::vector<std::string> keep;
  std::string output = "-";
  bool overwrite = false;
};

Table read_rows(PredictRequest& request, const Fit& fit, Executor& executor) {
  std::vector<std::string> more = request.keep;
  if (!request.options.trials.empty()) more.push_back(request.options.trials);
  request.options.observed = (!request.data.path && request.options.trials.empty()) ||
                             std::ranges::count(request.quantities, Quantity::log_likelihood) > 0;
  return request.data.path ? request.data.read(fit, executor, more, false)
                           : read_fitted_data(fit, executor, more);
}

ExitStatus run(PredictRequest& request) {
  std::vector<Quantity>& quantities = request.quantities;
  if (request.each_draw && quantities.size() > 1) throw InputError("--each-draw takes one --type.");
  if (quantities.empty() && request.each_draw) quantities = {Quantity::response};
  if (quantities.empty()) quantities = {Quantity::mean, Quantity::response};
  const auto executor = request.data.make_executor();
  const Fit fit = load(request.fit, *executor);
  Table table = read_rows(request, fit, *executor);
  const Lines lines(table, request.keep);
  const Predictor predictor(fit, std::move(table), request.options, *executor);
  OutputFile output(request.output, request.overwrite);
  print(stderr, io::remarks("Note: ", predictor.notes()));
  if (request.each_draw) {
    write_draws(predictor, quantities[0], lines, output, *executor);
  } else {
    write_summaries(predictor, predict(predictor, quantities, request.interval, *executor), lines, output,
                    *executor);
  }
  output.finish();
  print(stderr, io::remarks("Warning: ", summarize(fit, *executor).warnings));
  return exit_done;
}

std::vector<Argument> predict_arguments(PredictRequest& request) {
  using Text = const std::string&;
  constexpr bool required = true;
  constexpr bool repeats = true;
  PredictOptions& options = request.options;
  return {
      {"fit", "FOLDER", "The output folder of glm", into(request.fit), required},
      {"--type", "NAME",
       "linear, mean, response or log_likelihood; may be repeated (default: mean and response)",
       [&](Text name) { request.quantities.push_back(parse_quantity(name)); }, !required, repeats},
      {"--interval", "P", "The probability between the outer quantiles (default 0.9)",
       into(request.interval)},
      {"--each-draw", "", "Write the draws themselves (default type: response)", into(request.each_draw)},
      {"--draws", "N", "Use at most this many draws, evenly spaced (default: all)", into(options.draws)},
      {"--new-groups", "NAME", "For a group that the fit never saw: refuse (default), draw or zero",
       [&](Text name) { options.new_groups = parse_new_groups(name); }},
      {"--no-groups", "", "Leave out all group terms", [&](Text) { options.groups = false; }},
      {"--trials", "COLUMN", "A binomial's trials in each new row", into(options.trials)},
      {"--keep", "COLUMN", "Copy a column of the table to the output; may be repeated", into(request.keep),
       !required, repeats},
      {"--seed", "N", "Fixes the simulated responses (default: the fit's seed)", into(options.seed)},
      {"--output", "FILE", "Where to write (default: standard output)", into(request.output)},
      {"--overwrite", "", "Replace that file", into(request.overwrite)},
  };
}

}  // namespace

Command predict_command() {
  const auto request = std::make_shared<PredictRequest>();
  Command command{.name = "predict",
                  .help = "Predict from a regression, with intervals",
                  .example = "halfturn predict fit --data new.csv --output predictions.csv",
                  .arguments = predict_arguments(*request),
                  .run = [request] { return run(*request); }};
  add_data_arguments(command.arguments, request->data,
                     "New rows; - for standard input (default: the fitted table)");
  return command;
}

}  // namespace halfturn::cli
