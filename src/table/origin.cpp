// Checksums of columns, and the JSON that holds them with the table's path.
#include "table/origin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <numeric>
#include <unordered_map>

#include "base/batches.hpp"
#include "base/collective.hpp"
#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "halfturn/random.hpp"
#include "table/number.hpp"

namespace halfturn {
namespace {

using Json = nlohmann::json;
namespace fs = std::filesystem;

constexpr double missing_value = -0.7390851332151607;
/// Of the sum of the terms' sizes: a few hundred roundings.
constexpr double tolerance = 1e-13;
constexpr std::size_t block_rows = 256;

struct Checksum {
  double sum = 0;
  double size = 0;
};

/// A level that spells a number counts as that number, which is what another reader may have made of it.
double value_of(const std::string& level) {
  if (const auto number = parse_number(level)) return *number;
  std::uint64_t key = 0;
  for (const unsigned char letter : level) key = make_key(key, 0, letter);
  return static_cast<double>(key >> 11) * 0x1p-53;
}

/// Each row has its own weight, the product of one for its block and one for its place in the block.
template <class Value>
Checksum weigh_rows(std::size_t rows_before, std::size_t rows, Value value) {
  static const auto weights = [] {
    std::array<double, block_rows> made{};
    Random random;
    for (double& weight : made) weight = random.uniform(0.5, 1);
    return made;
  }();
  Checksum total;
  Random random(1);
  const std::size_t end = rows_before + rows;
  for (std::size_t first = 0; first < end; first += block_rows) {
    const double weight = random.uniform(0.5, 1);
    if (first + block_rows <= rows_before) continue;
    std::array<double, block_rows> terms{};
    for (std::size_t i = std::max(first, rows_before) - first; i < std::min(block_rows, end - first); ++i) {
      const double x = value(first + i - rows_before);
      terms[i] = weights[i] * (std::abs(x) < 1e290 ? x : missing_value);
    }
    std::array<double, 8> sums{};
    std::array<double, 8> sizes{};
    for (std::size_t i = 0; i < block_rows; i += sums.size()) {
      for (std::size_t lane = 0; lane < sums.size(); ++lane) {
        sums[lane] += terms[i + lane];
        sizes[lane] += std::abs(terms[i + lane]);
      }
    }
    total.sum += weight * std::reduce(sums.begin(), sums.end());
    total.size += weight * std::reduce(sizes.begin(), sizes.end());
  }
  return total;
}

Checksum checksum_of(const TableColumn& column, std::size_t rows_before = 0) {
  if (column.type == ColumnType::numeric) {
    return weigh_rows(rows_before, column.size(),
                      [values = column.values.data()](std::size_t row) { return values[row]; });
  }
  std::vector<double> values(column.levels.size() + 1, missing_value);
  std::ranges::transform(column.levels, values.begin(), value_of);
  return weigh_rows(rows_before, column.size(), [&](std::size_t row) {
    return values[std::min(static_cast<std::size_t>(column.codes[row]), column.levels.size())];
  });
}

/// Empty if nothing differs.
std::string difference(const Json& origin, const Table& table) {
  if (const std::size_t rows = origin.at("rows"); rows != table.rows()) {
    return fmt::format("it has {}, not {}", counted(table.rows(), "row"), rows);
  }
  std::unordered_map<std::string_view, const TableColumn*> columns;
  for (const TableColumn& column : table.columns) columns.try_emplace(column.name, &column);
  for (const auto& [name, recorded] : origin.at("checksums").items()) {
    const auto found = columns.find(name);
    if (found == columns.end()) return "it has no column " + quote(name);
    const Checksum checksum = checksum_of(*found->second);
    if (std::abs(checksum.sum - recorded.get<double>()) > tolerance * checksum.size) {
      return fmt::format("column {} has other values, or the same in another order", quote(name));
    }
  }
  return {};
}

/// The path as it was given finds the file of a project that has been moved as a whole.
std::string find_file(const Json& origin) {
  if (!origin.contains("path")) {
    throw InputError(
        "The fit's table did not come from a file, so the fit cannot find it. Give it with --data.");
  }
  std::error_code unreadable;
  for (const char* key : {"path", "given_path"}) {
    if (const std::string path = origin.at(key); fs::is_regular_file(path, unreadable)) return path;
  }
  throw InputError(fmt::format("The fit's table, '{}', is no longer there. Give it with --data.",
                               origin.at("path").get<std::string>()));
}

template <class Work>
auto with_origin(std::string_view text, Work work) {
  try {
    return work(Json::parse(text));
  } catch (const Json::exception& error) {
    throw InputError(
        fmt::format("The fit's record of its table is damaged ({}). Fit it again.", error.what()));
  }
}

}  // namespace

std::string record_origin(const Table& table, std::span<const std::string> columns, Team& team,
                          Executor& executor) {
  const auto is_used = [&](std::size_t k) {
    return std::ranges::binary_search(columns, table.columns[k].name);
  };
  const std::size_t rows_before = total_before(team, table.rows());
  std::vector<double> sums(table.columns.size());
  for_each_in_batches(executor, sums.size(), table.rows(), [&](std::size_t k) {
    if (is_used(k)) sums[k] = checksum_of(table.columns[k], rows_before).sum;
  });
  team.sum(sums);
  Json origin{{"rows", total(team, table.rows())}, {"checksums", Json::object()}};
  Json& checksums = origin["checksums"];
  for (std::size_t k = 0; k < sums.size(); ++k) {
    if (is_used(k)) checksums[table.columns[k].name] = sums[k];
  }
  const auto& [path, options] = table.source;
  std::error_code unreadable;
  if (path != "-" && fs::is_regular_file(path, unreadable)) {
    origin["path"] = fs::canonical(path, unreadable).string();
    origin["given_path"] = path;
  }
  origin["na"] = options.na;
  origin["delimiter"] = std::string(options.delimiter == 0 ? 0 : 1, options.delimiter);
  origin["decimal"] = std::string(options.decimal == 0 ? 0 : 1, options.decimal);
  origin["encoding"] = options.encoding;
  origin["keep_totals"] = options.keep_totals;
  return origin.dump(-1, ' ', false, Json::error_handler_t::replace);
}

TableOptions get_origin_options(std::string_view text) {
  return with_origin(text, [](const Json& origin) {
    // A record without keep_totals is of a fit that used every row.
    return TableOptions{.na = origin.at("na"),
                        .delimiter = origin.at("delimiter").get<std::string>()[0],
                        .decimal = origin.at("decimal").get<std::string>()[0],
                        .encoding = origin.value("encoding", ""),
                        .keep_totals = origin.value("keep_totals", true)};
  });
}

Table read_origin(std::string_view text, TableOptions selection, Executor& executor) {
  TableOptions options = get_origin_options(text);
  options.columns = std::move(selection.columns);
  options.label_columns = std::move(selection.label_columns);
  return with_origin(text, [&](const Json& origin) {
    for (const auto& entry : origin.at("checksums").items()) options.columns.push_back(entry.key());
    Table table = read_table(find_file(origin), options, executor);
    if (const std::string reason = difference(origin, table); !reason.empty()) {
      throw InputError(
          fmt::format("'{}' has changed since the fit: {}. Give the fitted table with --data, or fit again.",
                      table.source.path, reason));
    }
    return table;
  });
}

void require_origin(std::string_view text, const Table& table) {
  const std::string reason = with_origin(text, [&](const Json& origin) { return difference(origin, table); });
  if (reason.empty()) return;
  throw InputError(
      fmt::format("This is not the table that was fitted: {}. Give that one, or fit again.", reason));
}

}  // namespace halfturn
