// The job and the plan hold their parts of a fit as run.json would.
#include "io/stored_fit.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/transitions.hpp"
#include "io/chain_writer.hpp"
#include "io/draw_files.hpp"

namespace halfturn::io {
namespace {

namespace fs = std::filesystem;

std::vector<Column> columns_of(const Archive& job, const RunFile& file) {
  std::vector<Column> columns;
  for (const std::string& name : job.get<std::vector<std::string>>("columns"))
    columns.push_back(file.column(name));
  return columns;
}

/// Gives a fit that has its columns and chains the draws, and the counts, of the furthest marks.
void read_to_marks(const Store& store, const Archive& plan, Fit& fit, Executor& executor) {
  const std::size_t chains = fit.draws.chains();
  const std::vector<Archive> marks = store.furthest_marks(plan, fit.draws.row_stride(), executor);
  require_sound(marks.size() == chains, "marks");
  fit.run.seconds.sampling = sampling_seconds(marks);
  fit.run.chain_diagnostics = analysis::restore_chain_diagnostics(marks);
  for (const Archive& mark : marks) {
    fit.run.gradients.sampling += mark.get<double>("gradients");
    const auto events = mark.get<Archive>("events");
    for (const std::string& name : events.names()) fit.run.counts[name] += events.get<std::uint64_t>(name);
  }
  if (const std::size_t length = shortest_length(marks); length > 0) {
    fit.draws = open_draws(std::make_shared<DrawFiles>(store.path(), chains, Descriptor::Access::read),
                           fit.draws.columns(), length);
  }
}

std::uint64_t stamp_of(const fs::path& folder, std::size_t chains) {
  std::string facts;
  std::error_code missing;
  for (std::size_t chain = 0; chain < chains; ++chain) {
    const fs::path file = folder / chain_file_name(chain);
    append_word(facts, fs::file_size(file, missing));
    append_word(facts, fs::last_write_time(file, missing).time_since_epoch().count());
    if (missing) return 0;
  }
  return checksum(facts);
}

/// Compares the first `length` rows of each chain. The CSV files do not preserve the bits of a NaN.
bool have_equal_rows(const Draws& first, const Draws& second, std::size_t length) {
  const auto is_equal = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  const std::size_t block_length = 1 + (1 << 15) / first.row_stride();
  std::vector<double> first_buffer;
  std::vector<double> second_buffer;
  for (std::size_t chain = 0; chain < first.chains(); ++chain) {
    for (std::size_t draw = 0; draw < length; draw += block_length) {
      const std::size_t row_count = std::min(block_length, length - draw);
      if (!std::ranges::equal(first.rows(chain, draw, row_count, first_buffer),
                              second.rows(chain, draw, row_count, second_buffer), is_equal))
        return false;
    }
  }
  return true;
}

/// Either may have more draws than the other. Where they share none, the model's description decides.
bool is_same_run(const Fit& fit, const Fit& stored) {
  if (fit.run.seed != stored.run.seed || fit.draws.chains() != stored.draws.chains() ||
      !std::ranges::equal(fit.draws.columns(), stored.draws.columns(), {}, &Column::name, &Column::name))
    return false;
  const std::size_t length = std::min(fit.draws.length(), stored.draws.length());
  if (length > 0) return have_equal_rows(fit.draws, stored.draws, length);
  return format_run({.model = fit.model}, {}) == format_run({.model = stored.model}, {});
}

}  // namespace

std::string describe_job(const Fit& fit, Archive& job) {
  std::string text = format_run(fit, {}, false);
  job.put("run", text);
  std::vector<std::string> names;
  for (const Column& column : fit.draws.columns()) names.push_back(column.name);
  job.put("columns", names);
  return text;
}

void save_record(const RunRecord& record, Archive& plan) {
  plan.put("record", format_run({.run = record}, {}));
}

RunRecord restore_record(const Archive& plan) {
  return parse_run(plan.get<std::string>("record"), "plan").run;
}

Fit load_unfinished(const Store& store, Executor& executor) {
  return store.reading([&] {
    const Archive job = store.read("job");
    const RunFile file = parse_run(job.get<std::string>("run"), (store.path() / "job").string());
    require_sound(file.chains >= 1 && file.chains <= most_chains, "chains");
    Fit fit{file.model, file.run, Draws(columns_of(job, file), file.chains, 0)};
    if (store.has("plan")) {
      const Archive plan = store.read("plan");
      fit.run = restore_record(plan);
      read_to_marks(store, plan, fit, executor);
    }
    fit.run.complete = false;
    return fit;
  });
}

std::optional<Store> find_store_of(const Fit& fit, const fs::path& output_directory, Executor& executor) {
  for (const Store& store : {Store::current(output_directory), Store::next(output_directory)}) {
    try {
      if (store.has_run() && is_same_run(fit, load_unfinished(store, executor))) return store;
    } catch (const InputError&) {
      continue;  // A store that cannot be read cannot be resumed either.
    }
  }
  return std::nullopt;
}

void stamp_csv_files(const fs::path& folder, const Draws& draws) {
  if (draws.chains() * draws.length() * draws.row_stride() <= most_values_in_memory) return;
  Archive stamp;
  stamp.put("stamp", stamp_of(folder, draws.chains()));
  Store::current(folder).write("csv", stamp);
}

std::optional<Draws> open_stamped(const fs::path& folder, const RunFile& file, Executor& executor) {
  const Store store = Store::current(folder);
  try {
    if (!store.has("csv") || store.read("csv").get<std::uint64_t>("stamp") != stamp_of(folder, file.chains))
      return std::nullopt;
    Fit fit{.draws = Draws(columns_of(store.read("job"), file), file.chains, 0)};
    read_to_marks(store, store.read("plan"), fit, executor);
    if (fit.draws.length() < file.length) return std::nullopt;
    fit.draws.truncate(file.length);
    return fit.draws;
  } catch (const Damaged&) {
    return std::nullopt;
  }
}

}  // namespace halfturn::io
