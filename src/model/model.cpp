// What a model does unless it says otherwise.
#include "halfturn/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "halfturn/error.hpp"

namespace halfturn {

void Evaluator::report(std::span<const double> positions, std::span<const std::uint64_t> /*seeds*/,
                       std::span<double> rows) {
  std::ranges::copy(positions, rows.begin());
}

std::vector<Column> Model::columns() const {
  std::vector<Column> columns(dimension());
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].name = fmt::format("x.{}", i + 1);
  return columns;
}

std::vector<double> Model::unconstrain(std::string_view json) const {
  try {
    auto position = nlohmann::json::parse(json).at("x").get<std::vector<double>>();
    if (position.size() == dimension()) return position;
    throw InputError(fmt::format("The initial value of x has {} numbers, but the model has {} parameters.",
                                 position.size(), dimension()));
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format(R"(Initial values must look like {{"x": [1.5, 0]}}: {})", error.what()));
  }
}

}  // namespace halfturn
