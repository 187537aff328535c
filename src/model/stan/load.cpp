// Turns files into Stan models, and chooses a program's engine.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/checksum.hpp"
#include "base/names.hpp"
#include "halfturn/error.hpp"
#include "halfturn/plugin.hpp"
#include "halfturn/stan.hpp"
#include "io/text.hpp"
#include "model/column_names.hpp"
#include "model/stan/data.hpp"
#include "model/stan/engines.hpp"

namespace halfturn {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::array<std::string_view, 3> engine_names = {"auto", "stanli", "compiled"};

std::string format_checksum(std::string_view text) { return fmt::format("{:x}", checksum(text)); }

/// Adds the checksums of the program and the data to `record`, which becomes part of run.json.
std::unique_ptr<Model> make_described_model(stan::ModelParts parts, const fs::path& file, Json record,
                                            std::string_view source, std::string_view data) {
  Description& description = parts.description;
  const std::string name = to_identifier(file.stem().string());
  description.name = name.ends_with("_model") ? name : name + "_model";
  description.outline.insert(description.outline.begin(), "model: " + file.string());
  record["checksums"]["program"] = format_checksum(source);
  record["checksums"]["data"] = format_checksum(data);
  description.json = record.dump(-1, ' ', false, Json::error_handler_t::replace);
  if (!parts.handle->concurrent()) {
    description.notes.emplace_back(
        "single_threaded_model",
        "The model runs on one thread. To use more, build its library with STAN_THREADS=true.");
  }
  return stan::make_model(std::move(parts));
}

/// Stan Math's distribution functions have no gradient at infinity. Prefers a truncation whose bound has
/// infinite data, and returns nothing for a program without one.
std::string explain_infinite_gradient(const stan::Program& program) {
  std::string reason;
  std::string infinite_variable;
  const auto is_infinite = [&](const stan::Expression& expression) {
    if (expression.kind != stan::Expression::Kind::variable) return false;
    const stan::Members values = stan::members_of(program.options.data);
    const auto value = values.find(expression.text);
    if (value != values.end() && value->second.find("nf") != std::string_view::npos)
      infinite_variable = expression.text;
    return !infinite_variable.empty();
  };
  stan::visit_statements(program.syntax, [&](const stan::Statement& statement) {
    if (statement.kind != stan::Statement::Kind::increment || statement.expressions.size() == 1 ||
        !infinite_variable.empty())
      return;
    const bool has_infinite_bound = stan::contains_expression(statement.expressions[1], is_infinite) ||
                                    stan::contains_expression(statement.expressions.back(), is_infinite);
    if (!has_infinite_bound && !reason.empty()) return;
    reason = fmt::format(
        "the gradient is not finite. The truncation at {} {}, where Stan has no gradient. Truncate only "
        "where "
        "the bound is finite, with a branch on is_inf.",
        program.source.format_location(statement.location),
        has_infinite_bound ? "has an infinite bound in " + infinite_variable : "may have an infinite bound");
  });
  return reason;
}

bool is_solver_name(const stan::Token& token) {
  const auto is_prefix = [&](const char* prefix) { return token.text.starts_with(prefix); };
  return token.kind == stan::Token::Kind::word &&
         (token.text == "dae" ||
          std::ranges::any_of(std::array{"ode_", "integrate_", "dae_", "algebra_solver", "solve_"},
                              is_prefix));
}

stan::StanliResult try_stanli(const stan::Program& program) {
  std::optional<stan::Stanli> stanli;
  try {
    stanli.emplace(program.options.stanli);
  } catch (const InputError& error) {
    return {.objection = error.what()};
  }
  return stan::load_with_stanli(*stanli, program);
}

}  // namespace

std::string_view to_string(StanEngine engine) { return engine_names[static_cast<std::size_t>(engine)]; }

StanEngine parse_stan_engine(std::string_view name) {
  return parse_name<StanEngine>(name, engine_names, "engine");
}

std::unique_ptr<Model> load_stan(const fs::path& file, const StanOptions& options) {
  stan::Program program{.source = stan::read_source(file, options.include_paths), .options = options};
  program.syntax = stan::parse_program(program.source.tokens);
  program.options.data = stan::to_standard_json(options.data);

  auto [parts, objection] =
      options.engine == StanEngine::compiled ? stan::StanliResult() : try_stanli(program);
  Json record = {{"engine", to_string(parts ? StanEngine::stanli : StanEngine::compiled)}};
  if (!parts && options.engine == StanEngine::stanli) throw InputError(objection + " Use --engine compiled.");
  if (!parts) {
    parts = stan::load_compiled(program, objection);
    parts->description.outline.emplace_back("engine: compiled");
    if (!objection.empty()) record["engine_reason"] = objection;
  } else if (!objection.empty()) {
    const Message& warning = parts->description.notes.emplace_back(
        "stanli_may_miscompute",
        objection + " The draws may be wrong. Leave out --engine stanli to be sure.");
    fmt::print(stderr, "Warning: {}\n", io::printable(warning));
  }
  parts->calls_solver = std::ranges::any_of(program.source.tokens, is_solver_name);
  parts->infinite_gradient_reason = explain_infinite_gradient(program);
  for (const auto& [name, text] : program.source.includes)
    record["checksums"]["#include " + name] = format_checksum(text);
  return make_described_model(std::move(*parts), file, std::move(record), program.source.text,
                              program.options.data);
}

std::unique_ptr<Model> load_bridgestan(const fs::path& library, const StanOptions& options) {
  // BridgeStan would take text that ends in .json for the name of a file.
  if (options.data.ends_with(".json")) stan::validate_json(options.data);
  Json record;
  record["checksums"]["library"] = SharedLibrary(library).get_checksum();
  return make_described_model(
      {.handle = stan::construct_from_library(library, library, options.data, options)}, library,
      std::move(record), "", options.data);
}

std::unique_ptr<Model> load_model(const fs::path& file, const StanOptions& options) {
  if (is_stan_program(file)) return load_stan(file, options);
  if (options.engine == StanEngine::stanli)
    throw InputError(fmt::format("stanli runs only .stan files, not {}. Leave out --engine.", file.string()));
  constexpr std::string_view kinds =
      "Give a .stan file, or a shared library made by BridgeStan or as a plug-in.";
  const SharedLibrary library = [&] {
    try {
      return SharedLibrary(file);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} {}", error.what(), kinds));
    }
  }();
  if (library.has("halfturn_plugin_v1")) return load_plugin(file, options.data);
  if (library.has("bs_model_construct")) return load_bridgestan(file, options);
  throw InputError(
      fmt::format("{} exports neither bs_model_construct nor halfturn_plugin_v1. {}", file.string(), kinds));
}

}  // namespace halfturn
