// halfturn report: writes a fit's HTML page.
#include "halfturn/report.hpp"

#include "cli/files.hpp"
#include "cli/output_file.hpp"
#include "cli/terminal.hpp"
#include "halfturn/predict.hpp"
#include "io/fit_files.hpp"
#include "io/text.hpp"

namespace halfturn::cli {
namespace {

namespace fs = std::filesystem;

struct ReportRequest {
  std::vector<std::string> paths;
  DataRequest data;
  ReportOptions options;
  std::optional<std::string> output;
  bool overwrite = false;
};

ExitStatus run(ReportRequest& request) {
  const auto executor = request.data.make_executor();
  const Fit fit = load_fit(request.paths, *executor);
  if (request.data.path && is_regression(fit)) {
    request.options.table = request.data.read(fit, *executor);
  } else if (request.data.path) {
    request.options.data_json = io::read_file(*request.data.path);
  }
  const fs::path first = request.paths[0];
  const fs::path folder = fs::is_directory(first) ? first : first.parent_path();
  const std::string path = request.output.value_or(folder / io::report_file_name);
  // An earlier report is made again at no loss, which is not so of any other file.
  OutputFile output(path, request.overwrite || io::is_report(path));
  const Report report = make_report(fit, summarize(fit, *executor), std::move(request.options), *executor);
  output.write(report.html);
  output.finish();
  print(stderr, io::remarks("Note: ", report.notes));
  if (path != "-") print(stdout, io::printable(path) + '\n');
  return exit_done;
}

std::vector<Argument> report_arguments(ReportRequest& request) {
  constexpr bool required = true;
  constexpr bool repeats = true;
  ReportOptions& options = request.options;
  return {
      {"paths", "PATH", "An output folder, or CmdStan CSV files, one for each chain", into(request.paths),
       required, repeats},
      {"--output", "FILE", "Where to write (default: report.html beside the draws)", into(request.output)},
      {"--overwrite", "", "Replace that file even if it is not an earlier report", into(request.overwrite)},
      {"--title", "TEXT", "The page's heading (default: the formula or the model's name)",
       into(options.title)},
      {"--parameter", "NAME", "A variable or a row of the summary whose chains to plot; may be repeated",
       into(options.parameters), !required, repeats},
      {"--replicates", "NAME", "A Stan model's replicated data (default: a variable such as y_rep)",
       into(options.replicates)},
      {"--observed", "NAME", "What it replicates in --data (default: y for y_rep)", into(options.observed)},
      {"--no-loo", "", "Leave out cross-validation", [&](const std::string&) { options.loo = false; }},
  };
}

}  // namespace

Command report_command() {
  const auto request = std::make_shared<ReportRequest>();
  Command command{.name = "report",
                  .help = "Write a fit's diagnostics, estimates and plots as one HTML page",
                  .example = "halfturn report fit",
                  .arguments = report_arguments(*request),
                  .run = [request] { return run(*request); }};
  add_data_arguments(
      command.arguments, request->data,
      "A regression's fitted table (default: where the fit recorded it), or a Stan model's data");
  return command;
}

}  // namespace halfturn::cli
