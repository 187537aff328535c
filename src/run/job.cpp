// The names here are part of the stored format.
#include "run/job.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "halfturn/error.hpp"
#include "model/shared_library.hpp"

namespace halfturn {
namespace {

namespace fs = std::filesystem;

void visit_job(auto& job, auto visit) {
  auto& options = job.options;
  visit("chains", options.chains);
  visit("draws", options.draws);
  visit("warmup", options.warmup);
  visit("seed", options.seed);
  visit("target_accept", options.target_accept);
  visit("max_depth", options.max_depth);
  visit("init", options.init);
  visit("init_radius", options.init_radius);
  visit("epsilon", options.epsilon);
  visit("alpha", options.alpha);
  visit("beta", options.beta);
  visit("thin", options.thin);
  visit("keep", options.keep);
  visit("until_ess", options.until_ess);

  auto& recipe = job.recipe;
  visit("directory", job.directory);
  visit("data", recipe.data);
  visit("model", recipe.model);
  visit("include_paths", recipe.include_paths);
  visit("model_seed", recipe.seed);
  if (!recipe.regression) return;
  visit("formula", recipe.regression->formula);
  visit("family", recipe.regression->family);
  visit("link", recipe.regression->link);
  visit("weights", recipe.regression->weights);
  visit("priors", recipe.regression->priors);
  visit("prior_scale", recipe.regression->prior_scale);
  visit("prior_only", recipe.prior_only);
  visit("shares", recipe.shares);
  visit("na", recipe.table.na);
  visit("delimiter", recipe.table.delimiter);
  visit("decimal", recipe.table.decimal);
}

/// A run that was stored before there was a choice has no engine on record.
StanEngine read_engine(const Archive& job) {
  const auto record = nlohmann::json::parse(job.get<std::string>("run"), nullptr, false);
  const bool is_recorded = record.contains("engine") && record["engine"].is_string();
  return is_recorded ? parse_stan_engine(record["engine"].get<std::string>()) : StanEngine::automatic;
}

/// The path as it was given finds the file of a project that has been moved as a whole.
void find(std::string& path, const fs::path& directory) {
  std::error_code unreadable;
  if (directory != fs::current_path(unreadable) && fs::exists(directory / path, unreadable))
    path = directory / path;
}

}  // namespace

void Job::save(Archive& archive) const {
  visit_job(*this, archive.writer());
  if (recipe.regression) archive.put("revision", recipe.regression->revision);
  archive.put("encoding", recipe.table.encoding);
  archive.put("keep_totals", recipe.table.keep_totals);
  archive.put("method", to_string(options.method));
  archive.put("start", to_string(options.start));
  archive.put("events", to_string(options.events));
}

Job Job::restore(const Archive& archive) {
  Job job{.options = {.method = parse_method(archive.get<std::string>("method")),
                      .start = parse_start(archive.get<std::string>("start")),
                      .events = parse_events(archive.get<std::string>("events"))}};
  if (archive.has("formula")) {
    job.recipe.regression.emplace().revision =
        archive.has("revision") ? archive.get<std::size_t>("revision") : 1;
  }
  visit_job(job, archive.reader());
  if (archive.has("encoding")) job.recipe.table.encoding = archive.get<std::string>("encoding");
  job.recipe.table.keep_totals = !archive.has("keep_totals") || archive.get<bool>("keep_totals");
  if (!job.recipe.model.empty() && archive.has("run")) job.recipe.engine = read_engine(archive);
  require_sound(job.options.seed.has_value(), "seed");
  validate(job.options);
  return job;
}

std::optional<std::string> Job::find_library() const {
  if (recipe.model.empty() || is_stan_program(recipe.model)) return std::nullopt;
  std::string path = recipe.model;
  find(path, directory);
  return path;
}

void Job::find_files(const std::optional<std::string>& data) {
  if (!recipe.regression && recipe.model.empty()) {
    throw InputError(
        "This run's model was made in Python or C++, so only that program can resume it. In Python, call "
        "halfturn.resume(folder, model).");
  }
  std::error_code unreadable;
  if (!recipe.model.empty()) find(recipe.model, directory);
  for (std::string& folder : recipe.include_paths) find(folder, directory);
  if (data) {
    recipe.data = *data;
  } else if (recipe.data == "-") {
    throw InputError("The run's data did not come from a file. Give them again, with --data.");
  } else if (!recipe.data.empty()) {
    find(recipe.data, directory);
    if (!fs::is_regular_file(recipe.data, unreadable))
      throw InputError(
          fmt::format("The run's data, '{}', are no longer there. Give them with --data.", recipe.data));
  }
  directory = fs::current_path(unreadable);
}

}  // namespace halfturn
