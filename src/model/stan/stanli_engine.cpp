// Loads a program into stanli, after checking that this release computes it correctly.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/clock.hpp"
#include "halfturn/error.hpp"
#include "model/stan/data.hpp"
#include "model/stan/engines.hpp"
#include "model/stan/printing.hpp"
#include "model/stan/probes.hpp"
#include "model/stan/shapes.hpp"

namespace halfturn::stan {
namespace {

/// A model that takes longer to construct is so large that its gradient hides the cost of a shared handle's
/// lock, and a handle for each thread would multiply its memory.
constexpr double max_seconds_per_handle = 1;

/// Without a loop, a program's size and not its data's limits what the passes can get wrong. With more data
/// than this, such a program is not constructed a second time to be probed.
constexpr std::size_t max_probed_data_size = 1 << 24;

/// All that it takes to construct a handle. The model keeps it to make more.
struct HandleSpec {
  Stanli stanli;
  Source source;
  std::string data;
  std::string manifest;
  std::uint64_t seed;
  IsRejection is_rejection;
  Passes passes = Passes::enabled;

  std::unique_ptr<Bridge> construct(const std::string& program, Passes chosen) const {
    return stanli.construct(with_member(data, program), seed, is_rejection, chosen);
  }
};

std::string_view take_before(std::string_view text, std::string_view words) {
  return text.substr(0, text.find(words));
}

/// What follows " | in: " is a dump of stanc's syntax tree.
std::string format_failure(const Source& source, std::string_view message) {
  return fmt::format("stanli cannot run {} ({}).", source.paths[0].string(), take_before(message, " | in: "));
}

/// The block comes last, and its name is reserved. A cut at the same word in a comment is known by the
/// columns that it loses, or by its failure to compile.
std::unique_ptr<Bridge> construct_without_generated(const HandleSpec& spec, std::size_t column_count) {
  const Silence silence;
  const std::string& text = spec.source.text;
  for (std::size_t at = 0; (at = text.find("generated", at)) != std::string::npos; ++at) {
    try {
      const Source shortened{spec.source.paths, spec.source.include_paths, text.substr(0, at)};
      auto handle = spec.construct(spec.stanli.translate(shortened), spec.passes);
      if (handle->columns(Through::generated_quantities).size() == column_count) return handle;
    } catch (const InputError&) {
      continue;
    }
  }
  return nullptr;
}

/// stanli would go on without the transformed parameters and generated quantities that it cannot run. Returns
/// its reason for that, if any.
std::string handle_warning(std::string_view warning, Description& description) {
  if (warning.empty()) return "";
  const std::string_view parts =
      take_before(warning.substr(warning.find(": ", std::size("stanli")) + 2), " Please report");
  if (warning.find("are unavailable") != std::string_view::npos)
    return std::string(take_before(parts.substr(parts.find('(', parts.find("probe point")) + 1), "), so "));
  description.notes.emplace_back(
      "slow_stan_program",
      fmt::format("stanli runs these parts of the program slowly, and --engine compiled does not: {}",
                  parts));
  return "";
}

bool has_loop(std::span<const Statement> statements) {
  bool found = false;
  visit_statements(statements, [&](const Statement& statement) {
    found |= statement.kind == Statement::Kind::range_loop || statement.kind == Statement::Kind::element_loop;
  });
  return found;
}

bool has_loop_in_log_density(const Syntax& syntax) {
  return has_loop(syntax.transformed_parameters) || has_loop(syntax.model) ||
         std::ranges::any_of(syntax.functions, [](const Function& each) { return has_loop(each.body.body); });
}

/// Replaces the handle by one without optimization passes, unless the two agree. Returns the message of a
/// failure, if there is one; the compiled engine can then tell whether the program or stanli is at fault.
std::string verify_passes(HandleSpec& spec, std::unique_ptr<Bridge>& handle) {
  const Silence silence;
  try {
    std::unique_ptr<Bridge> reference = spec.construct(spec.manifest, Passes::disabled);
    if (agree_at_probes(*handle, *reference)) return "";
    handle = std::move(reference);
    spec.passes = Passes::disabled;
    return "";
  } catch (const InputError& error) {
    return error.what();
  } catch (const SamplingError& error) {
    return error.what();
  }
}

}  // namespace

StanliResult load_with_stanli(const Stanli& stanli, const Program& program) {
  const Source& source = program.source;
  const bool is_forced = program.options.engine == StanEngine::stanli;
  std::string manifest = stanli.translate(source);
  CheckedData data = check_data(source, program.syntax, program.options.data);
  std::string objection;
  if (const std::optional<Hazard> hazard = find_hazard(program.syntax, data, stanli.get_series())) {
    objection = fmt::format("This release of stanli may miscompute {}, at {}.", hazard->construct,
                            source.format_location(hazard->location));
    if (!is_forced) return {.objection = objection};
  }

  const auto spec = std::make_shared<HandleSpec>(stanli, source, std::move(data.json), std::move(manifest),
                                                 program.options.seed, classify_by_program(program.syntax));
  send_print_to(program.options.print, stanli.get_library());
  ModelParts parts{.may_be_faster_compiled = stanli.get_series() <= StanliSeries::unswitchable &&
                                             has_loop_in_log_density(program.syntax)};
  const Stopwatch stopwatch;
  try {
    parts.handle = spec->construct(spec->manifest, Passes::enabled);
  } catch (const InputError& error) {
    if (spec->is_rejection(-1, error.what()))
      throw InputError(format_setup_error(source.paths[0], error.what()));
    return {.objection = format_failure(source, error.what())};
  }
  if (stopwatch.seconds() < max_seconds_per_handle)
    parts.make_handle = [spec] { return spec->construct(spec->manifest, spec->passes); };
  if (const std::string failure = handle_warning(take_stanli_warning(), parts.description); !failure.empty())
    return {.objection = format_failure(source, failure)};

  const bool needs_probes = spec->data.size() <= max_probed_data_size ||
                            has_loop_in_log_density(program.syntax) ||
                            has_loop(program.syntax.generated_quantities);
  if (stanli.get_series() == StanliSeries::switchable && needs_probes) {
    const std::string failure = verify_passes(*spec, parts.handle);
    if (!failure.empty() && !is_forced) return {.objection = format_failure(source, failure)};
  }
  const std::size_t column_count = parts.handle->columns(Through::transformed_parameters).size();
  parts.make_handle_without_generated = [spec, column_count] {
    return construct_without_generated(*spec, column_count);
  };
  return {std::move(parts), objection};
}

}  // namespace halfturn::stan
