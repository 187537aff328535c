// Leave-one-out results and comparisons, for people and for programs.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "halfturn/loo.hpp"
#include "io/json_text.hpp"
#include "io/message_json.hpp"
#include "io/text.hpp"

namespace halfturn {
namespace {

using Json = nlohmann::ordered_json;

std::string tenths(double value) { return fmt::format("{:.1f}", value); }

}  // namespace

std::string to_text(const Loo& loo) {
  const std::size_t all = loo.points.size();
  const std::size_t worst =
      std::ranges::count_if(loo.points, [](const LooPoint& point) { return point.pareto_k > 1; });
  const auto line = [&](std::string name, std::size_t count) {
    return std::vector{std::move(name), std::to_string(count), tenths(100.0 * count / all) + '%'};
  };
  return fmt::format("Leave-one-out cross-validation (PSIS) of {} observations, from {} draws\n\n{}\n{}", all,
                     loo.draws,
                     io::aligned({{"", "estimate", "se"},
                                  {"elpd_loo", tenths(loo.elpd.value), tenths(loo.elpd.se)},
                                  {"p_loo", tenths(loo.p.value), tenths(loo.p.se)}}),
                     io::aligned({{"Pareto k", "count", "share"},
                                  line(fmt::format("good (up to {:.2g})", loo.k_limit), all - loo.unreliable),
                                  line("bad (up to 1)", loo.unreliable - worst),
                                  line("very bad (above 1)", worst)}));
}

std::string to_text(const Comparison& comparison) {
  std::vector<std::vector<std::string>> rows{
      {"", "elpd_diff", "se_diff", "elpd_loo", "se", "p_loo", "weight", "bad_k"}};
  for (const ComparedFit& fit : comparison.fits) {
    rows.push_back({io::printable(fit.name), tenths(fit.difference.value), tenths(fit.difference.se),
                    tenths(fit.elpd.value), tenths(fit.elpd.se), tenths(fit.p),
                    fmt::format("{:.2f}", fit.weight), std::to_string(fit.unreliable)});
  }
  return io::aligned(rows) + '\n' + comparison.verdict + '\n' + io::remarks("Note: ", comparison.notes);
}

std::string to_json(const Loo& loo, bool pointwise) {
  Json json{{"elpd_loo", loo.elpd.value},
            {"se", loo.elpd.se},
            {"p_loo", loo.p.value},
            {"se_p_loo", loo.p.se},
            {"observations", loo.points.size()},
            {"draws", loo.draws},
            {"relative_efficiency", loo.relative_efficiency},
            {"k_limit", loo.k_limit},
            {"bad_k", loo.unreliable}};
  io::write_messages(json, "warning", loo.warnings);
  if (!pointwise) return io::json_text(json);
  const auto column = [&](auto member) {
    Json values = Json::array();
    for (const LooPoint& point : loo.points) values.push_back(point.*member);
    return values;
  };
  json["pointwise"] = {{"row", column(&LooPoint::row)},
                       {"elpd_loo", column(&LooPoint::elpd)},
                       {"p_loo", column(&LooPoint::p)},
                       {"pareto_k", column(&LooPoint::pareto_k)}};
  return io::json_text(json);
}

std::string to_json(const Comparison& comparison) {
  Json fits = Json::array();
  for (const ComparedFit& fit : comparison.fits) {
    fits.push_back({{"name", fit.name},
                    {"elpd_diff", fit.difference.value},
                    {"se_diff", fit.difference.se},
                    {"elpd_loo", fit.elpd.value},
                    {"se", fit.elpd.se},
                    {"p_loo", fit.p},
                    {"weight", fit.weight},
                    {"bad_k", fit.unreliable}});
  }
  Json json{{"fits", fits}, {"verdict", comparison.verdict}};
  io::write_messages(json, "warning", comparison.warnings);
  io::write_messages(json, "note", comparison.notes);
  return io::json_text(json);
}

}  // namespace halfturn
