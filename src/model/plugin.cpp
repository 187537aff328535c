// Calls a plug-in's functions, and translates their return codes.
#include "halfturn/plugin.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/checksum.hpp"
#include "halfturn/error.hpp"
#include "model/column_names.hpp"
#include "model/initial_values.hpp"
#include "model/pointwise.hpp"
#include "model/shared_library.hpp"

namespace halfturn {
namespace {

class PluginEvaluator : public PointwiseEvaluator {
 public:
  PluginEvaluator(const Plugin& plugin, Executor& executor)
      : PointwiseEvaluator(plugin.dimension, executor), plugin_(plugin) {}

  void report(std::span<const double> positions, std::span<const std::uint64_t> seeds,
              std::span<double> rows) override {
    if (!plugin_.report) return Evaluator::report(positions, seeds, rows);
    const std::size_t dimension = plugin_.dimension;
    const std::size_t width = plugin_.columns.size();
    for (std::size_t draw = 0; draw < seeds.size(); ++draw) {
      const int code =
          plugin_.report(dimension, width, &positions[draw * dimension], &rows[draw * width], plugin_.user);
      if (code != 0)
        throw SamplingError(fmt::format("The model's report function failed with code {}.", code));
    }
  }

 protected:
  double evaluate_point(std::span<const double> x, std::span<double> gradient) override {
    double log_density = NAN;
    const int code = plugin_.log_density(x.size(), x.data(), gradient.data(), &log_density, plugin_.user);
    if (code < 0) throw SamplingError(fmt::format("The model's log density failed with code {}.", code));
    return code == 0 ? log_density : reject(fmt::format("the log density returned code {}", code));
  }

 private:
  const Plugin& plugin_;
};

class PluginModel : public Model {
 public:
  PluginModel(Plugin plugin, std::string json) : plugin_(std::move(plugin)), json_(std::move(json)) {}

  std::size_t dimension() const override { return plugin_.dimension; }
  std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const override {
    return std::make_unique<PluginEvaluator>(plugin_, executor);
  }
  std::vector<Column> columns() const override {
    return plugin_.columns.empty() ? Model::columns() : plugin_.columns;
  }
  Traits traits() const override { return {.concurrent = plugin_.concurrent}; }
  Description describe() const override { return {.name = to_identifier(plugin_.name), .json = json_}; }

  /// A report function cannot be inverted, so its columns cannot serve as initial values.
  std::vector<double> unconstrain(std::string_view json) const override {
    return read_initial_values(json, plugin_.report ? Model::columns() : columns());
  }

 private:
  Plugin plugin_;
  std::string json_;
};

/// `json` is for the model's description.
std::unique_ptr<Model> make_plugin_model(Plugin plugin, std::string json) {
  if (plugin.dimension == 0 || !plugin.log_density) {
    throw InputError("A plug-in must set its dimension, to 1 or more, and its log_density function.");
  }
  if (plugin.report && plugin.columns.empty()) {
    throw InputError("A plug-in with a report function must name the columns that it writes.");
  }
  if (!plugin.report && !plugin.columns.empty() && plugin.columns.size() != plugin.dimension) {
    throw InputError(
        fmt::format("The plug-in has {} dimensions but {} names. Name each one, or add a report function.",
                    plugin.dimension, plugin.columns.size()));
  }
  validate_names(plugin.columns);
  return std::make_unique<PluginModel>(std::move(plugin), std::move(json));
}

}  // namespace

std::unique_ptr<Model> make_plugin(Plugin plugin) { return make_plugin_model(std::move(plugin), "{}"); }

std::unique_ptr<Model> load_plugin(const std::filesystem::path& library, const std::string& data) {
  halfturn_plugin made{};
  const SharedLibrary loaded(library);
  std::string json = fmt::format(R"({{"checksums": {{"library": "{}", "data": "{:x}"}}}})",
                                 loaded.get_checksum(), checksum(data));
  const auto make = loaded.function<decltype(halfturn_plugin_v1)>("halfturn_plugin_v1");
  if (const char* message = make(data.c_str(), &made)) {
    throw InputError(fmt::format("{} could not make its model: {}", library.string(), message));
  }
  Plugin plugin{.dimension = made.dimension,
                .log_density = made.log_density,
                .user = made.user,
                .report = made.report,
                .concurrent = made.concurrent != 0,
                .name = library.stem().string()};
  if (made.destroy) plugin.owner = std::shared_ptr<void>(made.user, made.destroy);
  for (const char* const* name = made.names; name && *name; ++name) plugin.columns.push_back({*name});
  return make_plugin_model(std::move(plugin), std::move(json));
}

}  // namespace halfturn
