// Labels correlations and levels, and records which columns belong to which effect.
#include "model/multilevel/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace halfturn::multilevel {
namespace {

using nlohmann::json;

void describe_factor(const Layout& layout, const Factor& factor, const Grouping& grouping,
                     const std::string& prefix, std::vector<Column>& columns, json& record) {
  const std::size_t before = record["effects"].size();
  for (std::size_t k = 0; k < factor.effects; ++k) {
    const std::string label = prefix + grouping.effects[k].label;
    const std::string variable = fmt::format("u{}", factor.first_sd - layout.first_sd() + k + 1);
    record["effects"].push_back({{"label", label},
                                 {"effect", k},
                                 {"predictor", factor.predictor},
                                 {"sd", columns[factor.first_sd + k].name},
                                 {"variable", variable}});
    for (std::size_t level = 0; level < factor.levels; ++level) {
      columns[factor.first_output + k * factor.levels + level] = {
          fmt::format("{}.{}", variable, level + 1), fmt::format("{}[{}]", label, grouping.levels[level])};
    }
  }
  for (const Correlated& block : factor.blocks) {
    for (std::size_t i = block.first + 1, place = block.first_cor; i < block.first + block.size; ++i) {
      for (std::size_t j = block.first; j < i; ++j, ++place) {
        columns[place] = {
            fmt::format("cor.{}", place - layout.first_cor + 1),
            fmt::format("{}cor({}, {})", prefix, grouping.effects[j].label, grouping.effects[i].label)};
        record["correlations"].push_back(
            {{"first", before + j}, {"second", before + i}, {"column", columns[place].name}});
      }
    }
  }
}

void uncentre_block(const Factor& factor, const Correlated& block, const Matrix& map, std::span<double> row) {
  View sds(&row[factor.first_sd + block.first], block.size);
  Matrix covariance = sds * sds.transpose();
  for (std::size_t i = 1, index = block.first_cor; i < block.size; ++i) {
    for (std::size_t j = 0; j < i; ++j) covariance(j, i) = covariance(i, j) *= row[index++];
  }
  covariance = map.lazyProduct(covariance).eval().lazyProduct(map.transpose()).eval();
  sds = covariance.diagonal().cwiseMax(0).cwiseSqrt();
  for (std::size_t i = 1, index = block.first_cor; i < block.size; ++i) {
    for (std::size_t j = 0; j < i; ++j)
      row[index++] = std::clamp(covariance(i, j) / sds[i] / sds[j], -1.0, 1.0);
  }
  Eigen::Map<Matrix> levels(&row[factor.first_output + block.first * factor.levels], factor.levels,
                            block.size);
  levels = levels.lazyProduct(map.transpose()).eval();
}

}  // namespace

void uncentre_effects(const Layout& layout, const regression::Parameters& parameters, std::span<double> row) {
  for (const Factor& factor : layout.factors) {
    const Matrix& map = parameters.standardization().effects[factor.grouping].uncentring;
    if (map.size() == 0) continue;
    for (const Correlated& block : factor.blocks)
      uncentre_block(factor, block, map.block(block.first, block.first, block.size, block.size), row);
  }
}

std::vector<Column> describe_groups(const Layout& layout, const Design& design,
                                    const regression::Parameters& parameters, Description& description) {
  std::vector<Column> columns = parameters.columns();
  columns.resize(layout.outputs);
  json record = json::parse(description.json);
  if (record["coding"].contains("categories")) record["categories"] = design.response.levels;
  for (const Grouping& grouping : design.groupings) {
    record["groups"].push_back({{"label", grouping.label},
                                {"levels", grouping.levels},
                                {"effects", json::array()},
                                {"correlations", json::array()}});
    description.outline.push_back(
        fmt::format("groups: {} ({} levels)", grouping.label, grouping.levels.size()));
  }
  // The factors of one grouping are in the order of their predictors.
  for (const Factor& factor : layout.factors) {
    describe_factor(layout, factor, design.groupings[factor.grouping], parameters.prefix(factor.predictor),
                    columns, record["groups"][factor.grouping]);
  }
  if (layout.head > layout.first_cor) {
    const bool is_centred = std::ranges::any_of(parameters.standardization().effects, [](const auto& coding) {
      return coding.uncentring.size() > 0;
    });
    description.priors.push_back(fmt::format("each matrix of correlations ~ lkj({:.4g}){}",
                                             parameters.concentration(),
                                             is_centred ? ", at centred predictors" : ""));
  }
  description.json = record.dump();
  return columns;
}

}  // namespace halfturn::multilevel
