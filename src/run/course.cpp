// The order of a run's stages, and what is left when one of them stops.
#include "run/course.hpp"

#include <fmt/format.h>

#include <random>

#include "base/clock.hpp"
#include "run/ess_goal.hpp"
#include "run/sampling.hpp"

namespace halfturn {
namespace {

/// 32 GB of doubles.
constexpr std::size_t most_values = 4'000'000'000;

std::size_t most_draws(const Draws& draws) { return most_values / (draws.chains() * draws.row_stride()); }

Options checked(const Model& model, const Options& options, const Team& team) {
  validate(options);
  if (model.dimension() == 0) throw InputError("The model has no parameters, so there is nothing to sample.");
  if (options.chains < team.size()) {
    throw InputError(
        fmt::format("{} chains cannot be shared among {} ranks. Raise --chains, or start fewer ranks.",
                    options.chains, team.size()));
  }
  return options;
}

/// Member 0 decides, since only it has the draws.
template <class Value>
Value from_first(Team& team, Value value) {
  std::string bytes;
  append_word(bytes, value);
  team.broadcast(bytes);
  std::string_view rest = bytes;
  return take_word(rest);
}

/// Samples as far as the options ask, and leaves the draws in the fit.
void reach_goal(Sampling& sampling, const Sink& sink, const Options& options, std::size_t least_length,
                Fit& fit, Ensemble& ensemble) {
  const bool first = ensemble.team().rank() == 0;
  EssGoal goal(options.until_ess.value_or(0), most_draws(fit.draws));
  for (std::size_t length = options.draws; length > 0;) {
    fit.run.complete = sampling.run_to(length);
    if (first) fit.draws = sink.draws(fit.run.complete ? length : sampling.length());
    if (!fit.run.complete || !options.until_ess) return;
    const std::size_t looked_at = length;
    length = first ? goal.next_length(fit, ensemble.executor()).value_or(0) : 0;
    // Draws that an earlier goal asked for are not dropped.
    least_length = std::max(least_length, sampling.length());
    if (first && length == 0 && least_length > looked_at) length = least_length;
    length = from_first(ensemble.team(), length);
  }
}

}  // namespace

std::uint64_t choose_seed(const Options& options, Team& team) {
  // 31 bits, so that the seed survives any JSON reader and is one that Stan accepts.
  return from_first<std::uint64_t>(team, options.seed ? *options.seed : std::random_device()() >> 1);
}

Course::Course(const Model& model, const Options& options, Team& team)
    : model_(model),
      options_(checked(model, options, team)),
      team_(team),
      selection_(model.columns(), options.keep),
      empty_{.model = model.describe(), .draws = Draws(selection_.columns, options.chains, 0)} {
  if (options.draws > most_draws(empty_.draws)) {
    throw InputError(
        fmt::format("{} chains of {} draws of {} values pass the limit of 4e+09 numbers. Ask for fewer "
                    "draws, with --thin, or for fewer variables, with --keep.",
                    options.chains, options.draws, selection_.columns.size()));
  }
  RunRecord& record = empty_.run;
  record.complete = false;
  record.seed = choose_seed(options, team);
  record.max_depth = options.max_depth;
  record.thin = options.thin;
  if (selection_.is_whole()) return;
  record.notes.emplace_back(
      "columns_omitted",
      fmt::format("{} of the model's {} columns were kept. The checks of convergence see only those.",
                  selection_.columns.size(), selection_.width));
}

Course::Outcome Course::run(const Setting& setting) const {
  Outcome outcome{empty_};
  try {
    try {
      sample(setting, outcome);
    } catch (...) {
      // The other members are, or will be, waiting for this one.
      if (team_.size() > 1) team_.agree(std::current_exception());
      throw;
    }
  } catch (const Interrupted&) {
    outcome.fit.run.complete = false;
  } catch (...) {
    outcome.fit.run.complete = false;
    if (!outcome.failure) outcome.failure = std::current_exception();
  }
  return outcome;
}

void Course::sample(const Setting& setting, Outcome& outcome) const {
  RunRecord& record = outcome.fit.run;
  const io::Store* store = setting.store;
  Ensemble ensemble(model_, options_.chains, record.seed, setting.executor, team_);
  const bool planned = store != nullptr && store->has("plan");
  Beginning beginning = planned ? restore_beginning(ensemble, record, *store)
                                : warm_up_and_save(ensemble, options_, record, setting.progress, store);
  if (planned && setting.restored) setting.restored();
  outcome.warmed_up = true;

  const Stopwatch stopwatch;
  const std::shared_ptr<const Kernel> kernel = beginning.plan.kernel;
  const std::span own = ensemble.own_chains();
  const auto sink = store != nullptr ? folder_sink(empty_.draws, store->path(), own.front().index, own.size())
                    : setting.temporary_files && team_.size() == 1 ? temporary_sink(empty_.draws)
                                                                   : memory_sink(empty_.draws);
  Sampling sampling(ensemble, std::move(beginning), record, selection_, *sink, store, setting.progress);
  reach_goal(sampling, *sink, options_, setting.least_length, outcome.fit, ensemble);
  outcome.failure = sampling.failure();
  sampling.counts().record(record.counts);
  record.chain_diagnostics = sampling.get_chain_diagnostics();
  record.gradients.sampling = sampling.counts().gradients;
  record.seconds.sampling += stopwatch.seconds();
  kernel->review(record);
  // A model may have notes on how it ran.
  outcome.fit.model.notes = model_.describe().notes;
}

}  // namespace halfturn
