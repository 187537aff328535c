// The JSON forms of a fit: run.json, and the summary.
#include "io/run_json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "halfturn/error.hpp"
#include "io/diagnostic_keys.hpp"
#include "io/json_text.hpp"
#include "io/message_json.hpp"

namespace halfturn {

using Json = nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ByPhase, warmup, sampling)

static void to_json(Json& json, const ChainDiagnostics& diagnostics) {
  io::visit_diagnostics(diagnostics, [&](const char* key, const auto& member) { json[key] = member; });
}

static void from_json(const Json& json, ChainDiagnostics& diagnostics) {
  io::visit_diagnostics(diagnostics, [&](const char* key, auto& member) {
    if (!json.at(key).is_null()) json.at(key).get_to(member);
  });
}

namespace {

constexpr int format_version = 1;

/// Calls visit(key, member) for each member that run.json holds as it is, for writing and reading alike.
template <class Model, class Run, class Visit>
void for_each_member(Model& model, Run& run, Visit visit) {
  visit("complete", run.complete);
  visit("exact", run.exact);
  visit("has_log_density", run.has_log_density);
  visit("seed", run.seed);
  visit("warmup_transitions", run.warmup_transitions);
  visit("transitions_per_draw", run.transitions_per_draw);
  visit("max_depth", run.max_depth);
  visit("superchains", run.superchains);
  visit("reference", run.reference);
  visit("gradients", run.gradients);
  visit("seconds", run.seconds);
  visit("model_name", model.name);
  visit("model_outline", model.outline);
  visit("model_priors", model.priors);
}

/// Null for `automatic`, which in a record means that there was none.
template <class Enum>
Json name_or_null(Enum value) {
  return value == Enum::automatic ? Json() : Json(to_string(value));
}

/// What both forms say of a run.
Json headline(const Fit& fit, const Summary& summary) {
  Json json = {{"method", name_or_null(fit.run.method)},
               {"events", name_or_null(fit.run.events)},
               {"exact", fit.run.exact},
               {"complete", fit.run.complete},
               {"seed", fit.run.seed},
               {"chains", fit.draws.chains()},
               {"draws", fit.draws.length()},
               {"counts", fit.run.counts},
               {"transitions", summary.transitions ? Json(*summary.transitions) : Json()},
               {"divergences", summary.divergences},
               {"cleared_divergences", summary.transitions ? Json(summary.cleared_divergences) : Json()},
               {"max_depth_hits", summary.max_depth_hits},
               {"bfmi", summary.bfmi},
               {"chain_diagnostics", fit.run.chain_diagnostics}};
  io::write_messages(json, "warning", summary.warnings);
  return json;
}

Json column_json(const Column& column, const ColumnSummary& figures) {
  const Json undefined = figures.undefined == Undefined::no ? Json() : Json(to_string(figures.undefined));
  return {{"name", display_name(column)},
          {"column", column.name},
          {"mean", figures.mean},
          {"sd", figures.sd},
          {"q5", figures.q5},
          {"median", figures.median},
          {"q95", figures.q95},
          {"mcse_mean", figures.mcse_mean},
          {"mcse_sd", figures.mcse_sd},
          {"ess_bulk", figures.ess_bulk},
          {"ess_tail", figures.ess_tail},
          {"rhat", figures.rhat},
          {"undefined", undefined}};
}

Json take(Json& object, const char* key) {
  Json value = std::move(object.at(key));
  object.erase(key);
  return value;
}

std::string take_name(Json& object, const char* key) {
  const Json name = take(object, key);
  return name.is_null() ? "auto" : name.get<std::string>();
}

/// JSON writes a number that is not finite as null.
std::map<std::string, double> take_numbers(Json& object, const char* key) {
  std::map<std::string, double> numbers;
  for (const auto& [name, value] : take(object, key).get<Json::object_t>()) {
    numbers[name] = value.is_null() ? ColumnSummary::none : value.get<double>();
  }
  return numbers;
}

/// Takes out the keys that are ours; those that remain are the model's.
io::RunFile read_members(Json json) {
  io::RunFile file;
  for_each_member(file.model, file.run,
                  [&](const char* key, auto& member) { take(json, key).get_to(member); });
  file.run.notes = io::extract_messages(json, "sampler_note");
  file.run.warnings = io::extract_messages(json, "sampler_warning");
  file.model.notes = io::extract_messages(json, "model_note");
  if (json.contains("model_warnings")) file.model.warnings = io::extract_messages(json, "model_warning");
  file.run.method = parse_method(take_name(json, "method"));
  file.run.events = parse_events(take_name(json, "events"));
  file.run.start = parse_start(take_name(json, "start"));
  file.run.settings = take_numbers(json, "settings");
  file.run.counts = take_numbers(json, "counts");
  take(json, "chains").get_to(file.chains);
  take(json, "draws").get_to(file.length);
  take(json, "labels").get_to(file.labels);
  file.run.thin = json.value("thin", file.run.thin);
  file.run.chain_diagnostics = json.value("chain_diagnostics", file.run.chain_diagnostics);
  file.csv_current = json.value("csv_current", file.csv_current);
  for (const char* key :
       {"format", "version", "warnings", "warning_codes", "thin", "csv_current", "transitions", "divergences",
        "cleared_divergences", "max_depth_hits", "bfmi", "chain_diagnostics"})
    json.erase(key);
  file.model.json = json.dump();
  return file;
}

void mark_unfinished(Json& json) {
  json["complete"] = json["csv_current"] = false;
  const Message warning("incomplete",
                        "The run is still going, or was stopped. 'halfturn resume' finishes a stopped one.");
  io::write_messages(json, "warning", {&warning, 1});
}

}  // namespace

Column io::RunFile::column(const std::string& name) const {
  const auto label = labels.find(name);
  return {name, label == labels.end() ? "" : label->second};
}

std::optional<std::string> io::find_checksum(const Description& model, const std::string& name) {
  const Json json = Json::parse(model.json, nullptr, false);
  const Json::json_pointer pointer = Json::json_pointer("/checksums") / name;
  if (!json.contains(pointer) || !json.at(pointer).is_string()) return std::nullopt;
  return json.at(pointer).get<std::string>();
}

std::string io::reopen_run(std::string_view text) {
  Json json = Json::parse(text);
  mark_unfinished(json);
  return io::json_text(json);
}

std::string io::format_run(const Fit& fit, const Summary& summary, bool csv_current) {
  Json json = Json::parse(fit.model.json, nullptr, false);
  if (!json.is_object())
    throw InputError("The model's description must hold a JSON object in UTF-8, such as {}.");
  json.update(headline(fit, summary));
  for_each_member(fit.model, fit.run, [&](const char* key, const auto& member) { json[key] = member; });
  write_messages(json, "sampler_note", fit.run.notes);
  write_messages(json, "sampler_warning", fit.run.warnings);
  write_messages(json, "model_note", fit.model.notes);
  write_messages(json, "model_warning", fit.model.warnings);
  json["format"] = format_version;
  json["version"] = HALFTURN_VERSION;
  json["start"] = name_or_null(fit.run.start);
  json["thin"] = fit.run.thin;
  json["csv_current"] = true;
  if (!csv_current) mark_unfinished(json);
  json["settings"] = fit.run.settings;
  Json& labels = json["labels"] = Json::object();
  for (const Column& column : fit.draws.columns()) {
    if (!column.label.empty() && column.label != column.name) labels[column.name] = column.label;
  }
  return io::json_text(json);
}

io::RunFile io::parse_run(std::string_view text, const std::string& name) {
  // Copying and printing JSON recurse, so depth is bounded here.
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > 100) throw InputError(fmt::format("'{}' is damaged: it nests more than 100 deep.", name));
    return true;
  };
  try {
    Json json = Json::parse(text, limit_depth);
    if (const int format = json.at("format"); format != format_version) {
      throw InputError(
          fmt::format("'{}' has format {}, and this Halfturn reads format {}. Install a newer one.", name,
                      format, format_version));
    }
    return read_members(std::move(json));
  } catch (const Json::exception& error) {
    throw InputError(
        fmt::format("'{}' is damaged ({}). Restore it, or move it away to read the draws without it.", name,
                    error.what()));
  }
}

std::string to_json(const Fit& fit, const Summary& summary) {
  Json json = headline(fit, summary);
  json["nested_rhat"] = fit.run.superchains != 0;
  std::vector<Message> notes = fit.model.notes;
  notes.insert(notes.end(), fit.run.notes.begin(), fit.run.notes.end());
  notes.insert(notes.end(), summary.notes.begin(), summary.notes.end());
  io::write_messages(json, "note", notes);
  Json& parameters = json["parameters"] = Json::array();
  for (std::size_t k = 0; k < summary.columns.size(); ++k) {
    parameters.push_back(column_json(fit.draws.columns().at(k), summary.columns[k]));
  }
  return io::json_text(json);
}

}  // namespace halfturn
