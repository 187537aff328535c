// Summarises a fit: its columns in parallel blocks, then the sampler's own statistics.
#include "halfturn/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>
#include <mutex>

#include "analysis/column.hpp"
#include "analysis/transitions.hpp"
#include "analysis/warnings.hpp"
#include "halfturn/error.hpp"

namespace halfturn {
namespace {

using analysis::ColumnAnalyser;
using analysis::Layout;

/// A block of columns shares the cache lines of each row; this bounds its memory when chains are long.
constexpr std::size_t most_block_values = 1 << 20;
/// Fewer values than this take less time than waking a thread and touching its scratch memory.
constexpr std::size_t fewest_values_for_a_thread = 1 << 13;

/// Each thread takes about 60 bytes for each draw of the column that it works on.
constexpr std::size_t most_draws_at_once = 1 << 22;

/// From disk each block is another pass, so blocks are as wide as memory allows, and never so narrow that
/// reading outweighs the work.
std::size_t block_width(const Draws& draws, std::size_t workers) {
  const std::size_t columns = draws.columns().size();
  const std::size_t affordable = most_block_values / (draws.chains() * draws.length() + 1);
  if (!draws.on_disk()) return std::clamp<std::size_t>(std::min(columns / (8 * workers), affordable), 1, 16);
  return std::max(std::min(columns / (2 * workers), affordable), std::clamp<std::size_t>(columns / 8, 1, 8));
}

void check_shape(const Fit& fit) {
  const std::size_t chains = fit.draws.chains();
  const std::size_t superchains = fit.run.superchains;
  if (superchains != 0 && (superchains < 2 || chains % superchains != 0)) {
    throw InputError(
        fmt::format("'superchains' must be at least 2 and divide the number of chains, {}.", chains));
  }
  if (chains * fit.draws.length() > std::numeric_limits<std::uint32_t>::max()) {
    throw InputError("A summary takes at most 4,294,967,295 draws over all chains. Keep fewer.");
  }
}

/// Fills in summary.columns, and returns which chains they show to be stuck.
std::vector<bool> summarize_columns(const Fit& fit, Summary& summary, Executor& executor) {
  const Draws& draws = fit.draws;
  const Layout layout(draws.chains(), draws.length(), fit.run.superchains);
  const std::size_t columns = draws.columns().size();
  const std::size_t count = draws.chains() * draws.length();
  const std::size_t workers = std::max<std::size_t>(
      1, std::min({columns * count / fewest_values_for_a_thread, columns, executor.concurrency(),
                   std::max<std::size_t>(2, most_draws_at_once / (count + 1))}));
  const std::size_t block = block_width(draws, workers);

  summary.columns.resize(columns);
  std::vector<bool> stuck(draws.chains());
  std::mutex stuck_mutex;
  std::atomic<std::size_t> next = 0;
  executor.for_each(workers, [&](std::size_t) {
    ColumnAnalyser analyser(layout);
    std::vector<double> values(block * count);
    for (std::size_t first = next.fetch_add(block); first < columns; first = next.fetch_add(block)) {
      const std::size_t width = std::min(block, columns - first);
      draws.read_columns(first, width, values);
      for (std::size_t k = 0; k < width; ++k) {
        summary.columns[first + k] = analyser.summarize(std::span(values).subspan(k * count, count));
      }
    }
    const std::scoped_lock lock(stuck_mutex);
    for (std::size_t chain = 0; chain < stuck.size(); ++chain) {
      if (analyser.stuck()[chain]) stuck[chain] = true;
    }
  });
  return stuck;
}

/// The sampler's own columns of one chain.
class Statistics {
 public:
  Statistics(const Draws& draws, std::size_t chain) : values_(statistic_names.size() * draws.length()) {
    draws.read_statistics(chain, values_);
  }

  std::span<const double> operator[](Statistic which) const {
    const std::size_t length = values_.size() / statistic_names.size();
    return std::span(values_).subspan(static_cast<std::size_t>(which) * length, length);
  }

 private:
  std::vector<double> values_;
};

/// For draws whose source recorded nothing of the transitions between them.
ChainDiagnostics diagnose_kept_draws(const Statistics& statistics, int max_depth) {
  const std::span divergent = statistics[Statistic::divergent];
  const std::span depths = statistics[Statistic::tree_depth];
  const std::span energies = statistics[Statistic::energy];
  analysis::TransitionAccumulator accumulator;
  for (std::size_t draw = 0; draw < energies.size(); ++draw) {
    accumulator.add({.divergent = divergent[draw] >= 1,
                     .reached_max_depth = depths[draw] >= max_depth,
                     .energy = energies[draw]});
  }
  return accumulator.get_diagnostics();
}

/// Catches a chain that stands still where its columns cannot show it: at whole numbers, or with all others.
bool stands_still(std::span<const double> log_densities) {
  return log_densities.size() >= analysis::fewest_draws_to_be_stuck && log_densities[0] != 0 &&
         std::ranges::adjacent_find(log_densities, std::not_equal_to()) == log_densities.end();
}

void add_statistics(const Fit& fit, std::size_t chain, bool stuck, Summary& summary) {
  const Statistics statistics(fit.draws, chain);
  if (stuck || stands_still(statistics[Statistic::log_density])) summary.stuck_chains.push_back(chain);
  const ChainDiagnostics diagnostics = summary.transitions
                                           ? fit.run.chain_diagnostics[chain]
                                           : diagnose_kept_draws(statistics, fit.run.max_depth);
  if (summary.transitions) *summary.transitions += diagnostics.transitions;
  summary.divergences += diagnostics.divergences;
  summary.cleared_divergences += diagnostics.cleared_divergences;
  summary.max_depth_hits += diagnostics.max_depth_hits;
  if (!std::isnan(diagnostics.bfmi)) {
    summary.bfmi.resize(fit.draws.chains(), ColumnSummary::none);
    summary.bfmi[chain] = diagnostics.bfmi;
  }
}

}  // namespace

Summary summarize(const Fit& fit, Executor& executor) {
  check_shape(fit);
  Summary summary;
  const std::vector<bool> stuck = summarize_columns(fit, summary, executor);
  if (fit.run.chain_diagnostics.size() == fit.draws.chains()) summary.transitions = 0;
  for (std::size_t chain = 0; chain < fit.draws.chains(); ++chain)
    add_statistics(fit, chain, stuck[chain], summary);
  // A run without `chain_diagnostics` may still have counted the divergences between its kept draws.
  if (const auto counted = fit.run.counts.find("divergences"); counted != fit.run.counts.end()) {
    if (counted->second > summary.divergences)
      summary.divergences = static_cast<std::size_t>(counted->second);
  }
  summary.warnings = analysis::warnings_for(fit, summary);
  summary.notes = analysis::get_diagnostic_notes(summary);
  return summary;
}

std::string_view to_string(Undefined reason) {
  constexpr std::array<std::string_view, 5> reasons = {"", "fewer than 4 draws in a chain",
                                                       "some draws are not finite", "constant draws",
                                                       "constant within each chain"};
  return reasons.at(static_cast<std::size_t>(reason));
}

std::string display_name(const Column& column) {
  if (!column.label.empty()) return column.label;
  // Stan parts the members of a tuple with colons, and each may have indices of its own.
  std::string name;
  bool in_brackets = false;
  for (const char letter : column.name) {
    if (letter == '.') {
      name += in_brackets ? ',' : '[';
      in_brackets = true;
    } else if (letter == ':') {
      name += in_brackets ? "]." : ".";
      in_brackets = false;
    } else {
      name += letter;
    }
  }
  return in_brackets ? name + ']' : name;
}

}  // namespace halfturn
