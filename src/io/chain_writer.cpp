// CmdStan's own keys describe only the layout of the files; the keys named halfturn_* say what really ran.
#include "io/chain_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "io/diagnostic_keys.hpp"
#include "io/file.hpp"
#include "io/number_rows.hpp"
#include "model/column_names.hpp"

namespace halfturn::io {
namespace {

constexpr std::size_t block_values = 512;
static_assert(block_values * number_room <= BlockWriter::room);

constexpr std::string_view header_format = R"(# stan_version_major = 2
# stan_version_minor = 39
# stan_version_patch = 0
# model = {model}
# method = sample
#   sample
#     num_samples = {draws}
#     num_warmup = {warmup}
#     save_warmup = 0
#     thin = 1
#     algorithm = hmc
#       hmc
#         engine = nuts
#           nuts
#             max_depth = {max_depth}
#         metric = unit_e
# id = {id}
# random
#   seed = {seed}
# halfturn_version = )" HALFTURN_VERSION R"(
# halfturn_method = {method}
# halfturn_exact = {exact}
# halfturn_complete = {complete}
)";

constexpr std::string_view config_format = R"({{
  "stan_major_version": "2", "stan_minor_version": "39", "stan_patch_version": "0",
  "model_name": "{model}",
  "method": {{"value": "sample", "sample": {{
    "num_samples": {draws}, "num_warmup": {warmup}, "save_warmup": false, "thin": 1, "num_chains": 1,
    "algorithm": {{"value": "hmc", "hmc": {{
      "engine": {{"value": "nuts", "nuts": {{"max_depth": {max_depth}}}}}, "metric": {{"value": "unit_e"}}}}}}}}}},
  "id": {id},
  "random": {{"seed": {seed}}},
  "output": {{"file": "chain-{id}.csv", "sig_figs": 17}},
  "halfturn": {{"method": "{method}", "exact": {exact}, "complete": {complete}}}
}}
)";

std::string joined_names(const Draws& draws) {
  std::string header = fmt::format("{}", fmt::join(statistic_names, ","));
  for (const Column& column : draws.columns()) {
    const bool safe = std::ranges::all_of(column.name, [](char letter) {
      return is_word(letter) || letter == '.' || letter == ':' || static_cast<unsigned char>(letter) > 127;
    });
    if (!safe || column.name.empty() || column.name.ends_with("__")) {
      throw InputError(
          fmt::format("CmdStan's format cannot hold a column named '{}'. Use letters, digits, underscores "
                      "(not two at the end) and dots in its name, and put anything else in its label.",
                      column.name));
    }
    (header += ',') += column.name;
  }
  return header;
}

std::string fill_in(std::string_view format, const Fit& fit, std::size_t chain) {
  using fmt::arg;
  const RunRecord& run = fit.run;
  return fmt::format(fmt::runtime(format), arg("model", to_identifier(fit.model.name)),
                     arg("draws", fit.draws.length()), arg("warmup", run.warmup_transitions),
                     arg("max_depth", run.max_depth), arg("id", chain + 1), arg("seed", run.seed),
                     arg("method", to_string(run.method)), arg("exact", run.exact),
                     arg("complete", run.complete));
}

std::string preamble(const Fit& fit, std::size_t chain, std::string_view columns) {
  std::string text = fill_in(header_format, fit, chain);
  for (const auto& [event, count] : fit.run.counts) {
    text += fmt::format("# halfturn_count_{} = {}\n", to_identifier(event), count);
  }
  if (fit.run.chain_diagnostics.size() == fit.draws.chains()) {
    visit_diagnostics(fit.run.chain_diagnostics[chain], [&](const char* key, auto value) {
      text += fmt::format("# halfturn_chain_{} = {}\n", key, value);
    });
  }
  std::vector<double> scratch;
  const double step_size =
      fit.draws.length() == 0
          ? 0
          : fit.draws.rows(chain, 0, 1, scratch)[static_cast<std::size_t>(Statistic::step_size)];
  return text +
         fmt::format("{}\n# Adaptation terminated\n# Step size = {}\n# No free parameters for unit metric\n",
                     columns, step_size);
}

std::string footer(const ByPhase& seconds) {
  return fmt::format(
      "# \n#  Elapsed Time: {:.6f} seconds (Warm-up)\n#                {:.6f} seconds (Sampling)\n"
      "#                {:.6f} seconds (Total)\n# \n",
      seconds.warmup, seconds.sampling, seconds.warmup + seconds.sampling);
}

void write_rows(std::span<const double> values, std::size_t width, BlockWriter& file) {
  for (std::size_t first = 0; first < values.size(); first += block_values) {
    const std::span block = values.subspan(first, std::min(block_values, values.size() - first));
    file.advance_to(write_number_rows(file.next(), block, width, first % width));
  }
}

/// Where cores outnumber chains, each round formats several pieces of the chain at once.
void write_rows(const Draws& draws, std::size_t chain, BlockWriter& file, Executor& executor) {
  const std::size_t width = draws.row_stride();
  const std::size_t step = 1 + 64 * block_values / width;
  const std::size_t lanes = std::max<std::size_t>(
      1, std::min(executor.concurrency() / draws.chains(), draws.length() / (2 * step)));
  std::vector<std::vector<double>> scratch(lanes);
  const auto piece = [&](std::size_t first, std::size_t lane) {
    first = std::min(first + lane * step, draws.length());
    return draws.rows(chain, first, std::min(step, draws.length() - first), scratch[lane]);
  };
  if (lanes == 1) {
    for (std::size_t first = 0; first < draws.length(); first += step)
      write_rows(piece(first, 0), width, file);
    return;
  }
  const std::size_t room = step * width * number_room;
  const auto buffer = std::make_unique_for_overwrite<char[]>(lanes * room);
  std::vector<std::string_view> blocks(lanes);
  for (std::size_t first = 0; first < draws.length(); first += lanes * step) {
    executor.for_each(lanes, [&](std::size_t lane) {
      char* const out = &buffer[lane * room];
      blocks[lane] = {out, write_number_rows(out, piece(first, lane), width, 0)};
    });
    for (const std::string_view block : blocks) file.write(block);
  }
}

}  // namespace

void require_writable_names(const Draws& draws) { joined_names(draws); }

std::string chain_file_name(std::size_t chain) { return fmt::format("chain-{}.csv", chain + 1); }

bool is_chain_file_name(std::string_view name) {
  constexpr std::string_view prefix = "chain-";
  if (!name.starts_with(prefix)) return false;
  name.remove_prefix(prefix.size());
  const std::string_view suffix(std::ranges::find_if_not(name, is_digit), name.end());
  return suffix.size() < name.size() && (suffix == ".csv" || suffix == "_config.json");
}

void write_chains(const Fit& fit, const std::filesystem::path& folder, Executor& executor) {
  const std::string columns = joined_names(fit.draws);
  executor.for_each(fit.draws.chains(), [&](std::size_t chain) {
    BlockWriter file(folder / chain_file_name(chain));
    file.write(preamble(fit, chain, columns));
    write_rows(fit.draws, chain, file, executor);
    file.write(footer(fit.run.seconds));
    file.close();
    write_file(folder / fmt::format("chain-{}_config.json", chain + 1), fill_in(config_format, fit, chain));
  });
}

}  // namespace halfturn::io
