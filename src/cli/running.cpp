// A run from start to finish, new or resumed.
#include <algorithm>
#include <cstdio>

#include "cli/sampling.hpp"
#include "cli/world.hpp"
#include "halfturn/output.hpp"
#include "halfturn/stored_run.hpp"
#include "io/text.hpp"
#include "run/course.hpp"
#include "run/job.hpp"

namespace halfturn::cli {
namespace {

/// The ranks among which the chains are shared out.
Team& chain_team() { return split() == Split::chains ? world() : team_of_one(); }

/// The ranks among which the table's rows are shared out. The first alone runs the chains and has the folder.
Team& row_team() { return split() == Split::rows ? world() : team_of_one(); }

void send_recipe(const Recipe& recipe) {
  if (row_team().size() == 1) return;
  Archive archive;
  Job{.options = {.seed = recipe.seed}, .recipe = recipe}.save(archive);
  std::string bytes = archive.pack();
  row_team().broadcast(bytes);
}

/// All that the others do. The first needs them until it has stopped and saved, whatever signal they get.
ExitStatus serve_rows(std::size_t threads) {
  defer_signals();
  std::string bytes;
  row_team().broadcast(bytes);
  make_model(Job::restore(Archive::unpack(bytes)).recipe, *make_thread_pool(threads), {}, row_team());
  return exit_done;
}

void print_to_standard_error(const char* text, std::size_t size) { io::write_text(stderr, {text, size}); }

/// The run's shared library, if it has one and the user agrees at a terminal to load it.
std::optional<std::string> confirm_library(const StoredRun& run) {
  std::optional<std::string> library = run.find_library();
  if (!library || world().size() > 1) return std::nullopt;
  const std::string question = "The run's model is the shared library '" + io::printable(*library) +
                               "', and loading it runs its code. Load it?";
  return ask_confirmation(question) ? library : std::nullopt;
}

/// The threads of a run, with what watches them.
class Runner {
 public:
  Runner(std::size_t threads, const PrintOptions& print)
      : print_(print), executor_(make_thread_pool(threads, [this] { return keep_going(); })) {}

  /// From here on a signal lets the run save its work.
  void make(const Recipe& recipe) {
    if (recipe.data == "-" && chain_team().size() > 1)
      throw InputError("Only the first rank has a standard input. Give --data a file that all can read.");
    send_recipe(recipe);
    model_ = make_model(recipe, *executor_, {.print = print_.json ? print_to_standard_error : nullptr},
                        row_team());
    defer_signals();
    line_.emplace(print_.quiet || chain_team().rank() > 0);
  }

  ExitStatus run_unsaved(const Options& options) {
    Course::Outcome outcome =
        Course(*model_, options, chain_team())
            .run({.executor = *executor_, .progress = &line_->progress(), .temporary_files = true});
    if (outcome.failure) std::rethrow_exception(outcome.failure);
    const ExitStatus status = show(outcome.fit, summarize(outcome.fit, *executor_));
    if (outcome.fit.draws.length() == 0 && interrupt_requested() && chain_team().rank() == 0)
      print(stderr, "halfturn: Interrupted before there was anything to keep.\n");
    return status;
  }

  ExitStatus run_stored(StoredRun& run, const std::string& folder) {
    const StoredRun::Result result = run.sample(*model_, *executor_, &line_->progress());
    const ExitStatus status = show(result.fit, result.summary);
    if (!result.unsaved.empty()) throw std::runtime_error(result.unsaved);
    if (status == exit_interrupted && chain_team().rank() == 0) {
      const bool kept = std::ranges::count(result.summary.warnings, "previous_fit_kept", &Message::code) > 0;
      print(stderr, "halfturn: The run stopped early, so '" + io::printable(folder) +
                        (kept ? "' still holds the previous fit. 'halfturn resume' finishes the new run.\n"
                              : "' is incomplete. 'halfturn resume' goes on from there.\n"));
    }
    return status;
  }

 private:
  bool keep_going() {
    if (line_) line_->update();
    return !interrupt_requested() && !chain_team().alarm_raised();
  }

  ExitStatus show(const Fit& fit, const Summary& summary) {
    line_.reset();
    if (fit.draws.length() > 0) print_fit(fit, summary, print_);
    return fit.run.complete ? exit_done : exit_interrupted;
  }

  PrintOptions print_;
  std::optional<ProgressLine> line_;
  std::unique_ptr<Executor> executor_;
  std::unique_ptr<Model> model_;
};

}  // namespace

ExitStatus run_sampling(SamplingRequest request) {
  Options& options = request.options;
  validate(options);
  if (split() == Split::rows && options.events == Events::rows)
    throw InputError("'rows' events need all rows in one process. Leave out --events or --split rows.");
  if (row_team().rank() > 0) return serve_rows(options.threads);
  request.recipe.shares = row_team().size();
  // The other ranks must not look up the directory before it exists, since NFS caches a failed lookup.
  if (request.output && !request.overwrite && chain_team().rank() == 0) require_no_fit(*request.output);
  // Transformed data may draw random numbers, so the seed is needed before the sampler would choose one.
  options.seed = request.recipe.seed = choose_seed(options, chain_team());
  Runner runner(options.threads, request.print);
  runner.make(request.recipe);
  if (!request.output) return runner.run_unsaved(options);
  StoredRun run(*request.output, options, request.overwrite, request.recipe, chain_team());
  return runner.run_stored(run, *request.output);
}

ExitStatus resume_sampling(const ResumeRequest& request) {
  validate(Options{.threads = request.threads});
  if (row_team().rank() > 0) return serve_rows(request.threads);
  StoredRun run(request.folder, chain_team());
  run.extend(request.draws, request.until_ess);
  Runner runner(request.threads, request.print);
  runner.make(run.find_recipe(request.data, request.model ? request.model : confirm_library(run)));
  return runner.run_stored(run, request.folder);
}

}  // namespace halfturn::cli
