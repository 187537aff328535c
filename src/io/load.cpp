// Puts a fit together from its files.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "halfturn/error.hpp"
#include "halfturn/output.hpp"
#include "io/chain_reader.hpp"
#include "io/chain_writer.hpp"
#include "io/diagnostic_keys.hpp"
#include "io/file.hpp"
#include "io/fit_files.hpp"
#include "io/run_json.hpp"
#include "io/stored_fit.hpp"

namespace halfturn {
namespace {

namespace fs = std::filesystem;
using io::ChainFile;
using io::RunFile;

std::vector<ChainFile> read_chains(const std::vector<fs::path>& files, Executor& executor) {
  if (files.empty()) throw InputError("There are no files of draws to read. Give at least one.");
  std::vector<ChainFile> chains(files.size());
  executor.for_each(files.size(), [&](std::size_t k) {
    std::ifstream input = io::open_file(files[k]);
    chains[k] = io::read_chain(input, files[k].string());
  });
  for (std::size_t k = 0; k < files.size(); ++k) {
    if (chains[k].setting("method") == "optimize") {
      throw InputError(
          fmt::format("'{}' holds an optimum, not draws. Give a sampler's output.", files[k].string()));
    }
    if (chains[k].names != chains[0].names) {
      throw InputError(fmt::format("'{}' and '{}' have different columns. Give the chains of one model only.",
                                   files[0].string(), files[k].string()));
    }
  }
  return chains;
}

std::optional<RunFile> read_run_in(const fs::path& folder) {
  const fs::path path = folder / io::run_file_name;
  std::error_code unreadable;
  if (!fs::exists(path, unreadable)) return std::nullopt;
  return io::parse_run(io::read_file(path), path.string());
}

Method method_of(const ChainFile& chain) {
  if (const std::string ours = chain.setting("halfturn_method"); !ours.empty()) return parse_method(ours);
  const std::string engine = chain.setting("engine");
  return engine == "nuts" ? Method::nuts : engine == "static" ? Method::hmc : Method::automatic;
}

/// Empty unless every file has them.
std::vector<ChainDiagnostics> parse_chain_diagnostics(const std::vector<ChainFile>& chains) {
  const std::string prefix = "halfturn_chain_";
  std::vector<ChainDiagnostics> diagnostics;
  for (const ChainFile& chain : chains) {
    if (!chain.settings.contains(prefix + "transitions")) return {};
    io::visit_diagnostics(diagnostics.emplace_back(), [&](const char* key, auto& member) {
      member = chain.number(prefix + key, member);
    });
  }
  return diagnostics;
}

/// As much of a record as the files' comments hold.
RunFile run_from_comments(const std::vector<ChainFile>& chains) {
  const ChainFile& first = chains.front();
  RunFile file{.model = {.name = first.setting("model")}, .chains = chains.size()};
  if (!file.model.name.empty()) file.model.outline = {"model: " + file.model.name};
  RunRecord& run = file.run;
  run.method = method_of(first);
  run.seed = first.number<std::uint64_t>("seed", 0);
  run.warmup_transitions = first.number<std::size_t>("num_warmup", 0);
  run.max_depth = std::max(1, first.number("max_depth", run.max_depth));
  for (const ChainFile& chain : chains) {
    const std::string method = chain.setting("method");
    if (method == "variational" || method == "pathfinder" || method == "laplace") run.exact = false;
    if (chain.setting("halfturn_exact") == "false") run.exact = false;
    if (chain.setting("halfturn_complete") == "false") run.complete = false;
    run.seconds.warmup = std::max(run.seconds.warmup, chain.seconds.warmup);
    run.seconds.sampling = std::max(run.seconds.sampling, chain.seconds.sampling);
  }
  constexpr std::string_view count_prefix = "halfturn_count_";
  for (const auto& [key, value] : first.settings) {
    if (key.starts_with(count_prefix)) run.counts[key.substr(count_prefix.size())] = first.number(key, 0.0);
  }
  // That count is of the whole run, which these files need not be.
  run.counts.erase("divergences");
  run.chain_diagnostics = parse_chain_diagnostics(chains);
  return file;
}

Fit assemble(std::vector<ChainFile> chains, RunFile file) {
  std::vector<Column> columns;
  for (const std::string& name : chains.front().names) columns.push_back(file.column(name));
  const auto [shortest, longest] = std::ranges::minmax_element(chains, {}, &ChainFile::length);
  const std::size_t length = shortest->length();
  if (length < longest->length()) {
    file.run.notes.emplace_back(
        "chains_truncated", fmt::format("The chains have up to {} draws, and were cut to the shortest, {}.",
                                        longest->length(), length));
  }
  if (length < file.length || !std::ranges::all_of(chains, &ChainFile::complete)) file.run.complete = false;

  Fit fit{std::move(file.model), std::move(file.run), Draws(std::move(columns), chains.size(), length)};
  const std::size_t stride = fit.draws.row_stride();
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    const std::vector<double> values = std::move(chains[chain].values);
    for (std::size_t draw = 0; draw < length; ++draw) {
      std::copy_n(&values[draw * stride], stride, fit.draws.row(chain, draw).begin());
    }
  }
  return fit;
}

/// The CSV files that open with a comment, as CmdStan's do, in the order of their numbers.
std::vector<fs::path> files_of_draws(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (entry.path().extension() == ".csv" && std::ifstream(entry.path()).peek() == '#')
      files.push_back(entry.path());
  }
  if (files.empty()) {
    throw InputError(
        fmt::format("'{}' holds no CmdStan CSV files. Give the folder that a run wrote.", folder.string()));
  }
  std::ranges::sort(files, {},
                    [](const fs::path& file) { return std::pair(file.native().size(), file.native()); });
  return files;
}

Fit load_with_record(const fs::path& folder, RunFile file, Executor& executor) {
  const io::Store store = io::Store::current(folder);
  if (!file.csv_current && store.has_run()) return io::load_unfinished(store, executor);
  std::error_code unreadable;
  if (std::optional<Draws> draws = io::open_stamped(folder, file, executor))
    return {std::move(file.model), std::move(file.run), *std::move(draws)};
  std::vector<fs::path> files;
  for (std::size_t chain = 0; chain < file.chains; ++chain) {
    files.push_back(folder / io::chain_file_name(chain));
    if (!fs::exists(files.back(), unreadable)) {
      throw InputError(fmt::format("'{}' is missing. Restore it, or name the other chains' files one by one.",
                                   files.back().string()));
    }
  }
  return assemble(read_chains(files, executor), std::move(file));
}

/// The fit that a process was moving from the staging directory into `folder` when it was killed.
std::optional<Fit> load_staged(const fs::path& folder, Executor& executor) {
  const fs::path staging = io::get_staging_directory(folder);
  std::optional<RunFile> file = read_run_in(staging);
  if (!file) return std::nullopt;
  std::vector<fs::path> files;
  std::error_code unreadable;
  for (std::size_t chain = 0; chain < std::min(file->chains, most_chains); ++chain) {
    const std::string name = io::chain_file_name(chain);
    files.push_back((fs::exists(staging / name, unreadable) ? staging : folder) / name);
  }
  return assemble(read_chains(files, executor), *std::move(file));
}

}  // namespace

Fit load_chains(const std::vector<fs::path>& files, Executor& executor) {
  std::vector<ChainFile> chains = read_chains(files, executor);
  RunFile file = run_from_comments(chains);
  // Our own chains find their labels and notes beside them.
  if (chains.front().settings.contains("halfturn_method")) {
    std::optional<RunFile> beside = read_run_in(files.front().parent_path());
    if (beside && beside->run.seed == file.run.seed) {
      file.model = std::move(beside->model);
      file.labels = std::move(beside->labels);
      file.run.notes = std::move(beside->run.notes);
      file.run.warnings = std::move(beside->run.warnings);
    }
  }
  return assemble(std::move(chains), std::move(file));
}

Fit load(const fs::path& path, Executor& executor) {
  std::error_code unreadable;
  if (!fs::is_directory(path, unreadable)) return load_chains({path}, executor);
  std::optional<RunFile> file = read_run_in(path);
  if (!file) {
    if (std::optional<Fit> staged = load_staged(path, executor)) return *std::move(staged);
    const std::optional<io::Store> store = io::Store::latest(path);
    return store ? io::load_unfinished(*store, executor) : load_chains(files_of_draws(path), executor);
  }
  Fit fit = load_with_record(path, *std::move(file), executor);
  // The warning is of the directory, so one that was saved with the fit no longer applies.
  std::erase_if(fit.run.warnings,
                [](const Message& warning) { return warning.code == "replacement_pending"; });
  if (io::Store::next(path).has_run()) {
    fit.run.warnings.emplace_back(
        "replacement_pending",
        "A later run is to replace this fit, and has not finished. If it was stopped, 'halfturn resume' "
        "finishes it.");
  }
  return fit;
}

}  // namespace halfturn
