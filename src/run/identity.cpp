// Checksums catch any change to files. A witness catches one to code, which has no checksum.
#include "run/identity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "halfturn/error.hpp"
#include "io/run_json.hpp"
#include "model/shared_library.hpp"

namespace halfturn {
namespace {

using Json = nlohmann::json;

[[noreturn]] void refuse(const std::string& difference) {
  throw InputError(fmt::format(
      "The model or its data have changed since the run began: {}. Restore them, or start a new run.",
      difference));
}

std::uint64_t checksum_of(const std::vector<Column>& columns) {
  std::string names;
  for (const Column& column : columns) {
    append_piece(names, column.name);
    append_piece(names, column.label);
  }
  return checksum(names);
}

void collect_checksums(const Json& json, Json& checksums) {
  if (!json.is_object()) return;
  for (const auto& [key, value] : json.items()) {
    if (key == "checksums" && value.is_object()) {
      checksums.update(value);
    } else {
      collect_checksums(value, checksums);
    }
  }
}

Json checksums_of(const Description& description) {
  Json checksums = Json::object();
  collect_checksums(Json::parse(description.json, nullptr, false), checksums);
  return checksums;
}

/// Another processor, or another number of ranks, may round differently.
bool is_close(double now, double then, double tolerance) {
  return now == then || (std::isnan(now) && std::isnan(then)) || std::abs(now - then) <= tolerance;
}

void require_same_checksums(const Json& now, const Json& then) {
  for (const auto& [name, old] : then.items()) {
    const Json value = now.value(name, Json());
    if (value == old) continue;
    if (value.is_number() && old.is_number() &&
        is_close(value, old, 1e-13 * (10 + std::abs(old.get<double>()))))
      continue;
    refuse(fmt::format("'{}' is different", name));
  }
}

struct Witness {
  Witness(const Model& model, Evaluator& evaluator, std::span<const double> position, bool report)
      : gradient(position.size()), output(report ? model.columns().size() : 0) {
    evaluator.evaluate({.size = 1,
                        .positions = position,
                        .log_densities = std::span(&log_density, model.traits().has_value ? 1 : 0),
                        .gradients = gradient});
    const std::uint64_t seed = 0;
    if (report) evaluator.report(position, {&seed, 1}, output);
  }

  double log_density = 0;
  std::vector<double> gradient;
  std::vector<double> output;
};

bool matches(const std::vector<double>& now, const Archive& witness, const char* name, double floor,
             double tolerance) {
  std::vector<double> then(now.size());
  witness.get(name, then);
  return std::ranges::equal(
      now, then, [=](double a, double b) { return is_close(a, b, tolerance * (floor + std::abs(b))); });
}

}  // namespace

void save_identity(const Model& model, Archive& job) {
  job.put("dimension", model.dimension());
  job.put("all_columns", checksum_of(model.columns()));
}

Archive take_witness(const Ensemble& ensemble, bool report) {
  const Chain& chain = ensemble.chains().front();
  const Vector position = ensemble.reference().to_model(chain.state.x);
  const Witness witness(ensemble.model(), ensemble.evaluator(chain), position.span(), report);
  Archive archive;
  archive.put("position", position);
  archive.put("log_density", witness.log_density);
  archive.put("gradient", witness.gradient);
  if (report) archive.put("output", witness.output);
  return archive;
}

void require_same_identity(const Model& model, const Archive& job) {
  const Description now = model.describe();
  const Description then = io::parse_run(job.get<std::string>("run"), "job").model;
  require_same_checksums(checksums_of(now), checksums_of(then));
  if (const auto dimension = job.get<std::size_t>("dimension"); model.dimension() != dimension)
    refuse(fmt::format("it has {} parameters, not {}", model.dimension(), dimension));
  if (checksum_of(model.columns()) != job.get<std::uint64_t>("all_columns"))
    refuse("its variables have other names");
}

void require_same_library(const std::string& library, const Archive& job) {
  const auto expected = io::find_checksum(io::parse_run(job.get<std::string>("run"), "job").model, "library");
  const std::string actual = compute_library_checksum(library);
  if (expected && *expected != actual)
    refuse(fmt::format("the library '{}' has the checksum {}, not {}", library, actual, *expected));
}

void require_same_witness(const Model& model, const Archive& witness, Executor& executor) {
  Vector position(static_cast<Index>(model.dimension()));
  witness.get("position", position);
  const Witness now(model, *model.make_evaluator(executor), position.span(), witness.has("output"));
  // A regression's data and options are already known to be the same. It fits its coordinates by finite
  // differences, which magnify another build's rounding.
  const double tolerance = model.describe().name == "regression" ? 1e-6 : 1e-11;
  const auto then = witness.get<double>("log_density");
  if (!is_close(now.log_density, then, tolerance * (1 + std::abs(then))))
    refuse(
        fmt::format("at a point of the run, its log density is {}, not {} (another build or type of "
                    "processor can also do that)",
                    now.log_density, then));
  // A gradient's terms are about as large as the density's, and mostly cancel.
  if (!matches(now.gradient, witness, "gradient", 1 + std::abs(then) + view(std::span(now.gradient)).norm(),
               100 * tolerance))
    refuse("at a point of the run, it has another gradient");
  if (witness.has("output") && !matches(now.output, witness, "output", 1e-3, 100 * tolerance))
    refuse("at a point of the run, it reports other values");
}

}  // namespace halfturn
