// Estimates, convergence diagnostics and warnings for a fit, and their printed forms.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "halfturn/executor.hpp"
#include "halfturn/fit.hpp"
#include "halfturn/message.hpp"

namespace halfturn {

/// Why a column has no R-hat, ESS or MCSE.
enum class Undefined { no, too_few_draws, not_finite, constant, constant_in_each_chain };

/// A figure that cannot be computed is NaN.
struct ColumnSummary {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  double mean = none;
  double sd = none;
  double q5 = none;
  double median = none;
  double q95 = none;
  double mcse_mean = none;
  double mcse_sd = none;
  double ess_bulk = none;
  double ess_tail = none;
  double rhat = none;  ///< Rank-normalised and split; nested if the run has superchains.
  Undefined undefined = Undefined::no;
};

struct Summary {
  std::vector<ColumnSummary> columns;  ///< One for each of Draws::columns().
  std::size_t divergences = 0;
  std::size_t max_depth_hits = 0;
  std::vector<double> bfmi;               ///< E-BFMI of each chain; empty if the kernel has no energy.
  std::vector<std::size_t> stuck_chains;  ///< Counted from 0.
  std::vector<Message> warnings;          ///< The sampler's own, then those that the draws call for.
  /// The transitions of all chains that the counts and E-BFMI cover. Unset if they cover only the kept draws.
  std::optional<std::size_t> transitions;
  std::size_t cleared_divergences = 0;  ///< See ChainDiagnostics. They are not among `divergences`.
  std::vector<Message> notes;           ///< Diagnostics that do not call for a warning.
};

Summary summarize(const Fit& fit, Executor& executor = serial_executor());

struct TextOptions {
  bool all = false;      ///< Abridge neither the priors nor the table of a wide model.
  bool warnings = true;  ///< End with the warnings.
};

/// The model, its priors, the summary table and the notes, for people.
std::string to_text(const Fit& fit, const Summary& summary, const TextOptions& options = {});
/// The summary for programs. A figure that cannot be computed is null.
std::string to_json(const Fit& fit, const Summary& summary);
/// The reason in words; empty for Undefined::no.
std::string_view to_string(Undefined reason);
/// The column's label, or else its name with the indices in brackets: `L.2.1` is `L[2,1]`.
std::string display_name(const Column& column);

}  // namespace halfturn
