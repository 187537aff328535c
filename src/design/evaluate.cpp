// Computes the names, constants and operators of an expression.
#include "design/evaluate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "design/factors.hpp"
#include "design/functions.hpp"
#include "design/labels.hpp"
#include "halfturn/error.hpp"

namespace halfturn {
namespace {

using Kind = Expression::Kind;
using Operation = double (*)(double, double);

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

template <class Test>
double test(double left, double right) {
  return std::isnan(left) || std::isnan(right) ? undefined : Test()(left, right);
}

/// As in R, FALSE & anything is FALSE, so that a guard such as x > 0 & log(x) < 1 works.
double both(double left, double right) {
  return left == 0 || right == 0 ? 0 : test<std::logical_and<>>(left, right);
}
double either(double left, double right) {
  return std::abs(left) > 0 || std::abs(right) > 0 ? 1 : test<std::logical_or<>>(left, right);
}

struct Operator {
  std::string_view text;
  bool logical;
  Operation operation;
};

constexpr Operator operators[] = {
    {"+", false, [](double left, double right) { return left + right; }},
    {"-", false, [](double left, double right) { return left - right; }},
    {"*", false, [](double left, double right) { return left * right; }},
    {"/", false, [](double left, double right) { return left / right; }},
    {"^", false, [](double left, double right) { return right == 2 ? left * left : std::pow(left, right); }},
    {"%%", false, [](double left, double right) { return left - std::floor(left / right) * right; }},
    {"%/%", false, [](double left, double right) { return std::floor(left / right); }},
    {"==", true, test<std::equal_to<>>},
    {"!=", true, test<std::not_equal_to<>>},
    {"<", true, test<std::less<>>},
    {"<=", true, test<std::less_equal<>>},
    {">", true, test<std::greater<>>},
    {">=", true, test<std::greater_equal<>>},
    {"&", true, both},
    {"|", true, either}};

TableColumn logical_from(const std::vector<double>& values) {
  std::vector<std::int32_t> codes(values.size());
  std::ranges::transform(values, codes.begin(),
                         [](double value) { return std::isnan(value) ? -1 : value != 0; });
  return TableColumn::logical("", std::move(codes));
}

TableColumn membership(TableColumn factor, const std::vector<std::string>& texts) {
  const std::vector<std::string> resolved = resolve_levels(texts, factor.levels);
  const std::unordered_set<std::string_view> members(resolved.begin(), resolved.end());
  std::vector<std::int32_t> answers{-1};
  for (const std::string& level : factor.levels) answers.push_back(members.contains(level) ? 1 : 0);
  for (std::int32_t& code : factor.codes) code = answers[code + 1];
  return TableColumn::logical("", std::move(factor.codes));
}

bool is_matrix_call(const Expression& node) { return node.is_call("poly") || node.is_call("cbind"); }

bool contains_matrix_call(const Expression& node) {
  return is_matrix_call(node) || std::ranges::any_of(node.operands, contains_matrix_call);
}

/// Whether the value can be compared with text: it is text, or numbers with their labels.
bool has_labels(const TableColumn& value) {
  return value.type == ColumnType::categorical ||
         (value.type == ColumnType::numeric && !value.levels.empty());
}

}  // namespace

std::vector<TableColumn> Evaluation::evaluate_columns(const Expression& node) {
  const ColumnLoop outer = std::exchange(loop_, {});
  std::vector<TableColumn> columns;
  if (is_matrix_call(node)) {
    columns = evaluate_matrix_call(node);
  } else {
    caches_columns_ = caches_columns_ || contains_matrix_call(node);
    for (; loop_.index < (loop_.matrix != nullptr ? loop_.matrix->size() : 1); ++loop_.index) {
      columns.push_back(value(node));
      if (loop_.matrix != nullptr) columns.back().name = (*loop_.matrix)[loop_.index].name;
    }
  }
  loop_ = outer;
  return columns;
}

TableColumn Evaluation::evaluate_single_column(const Expression& node) {
  std::vector<TableColumn> columns = evaluate_columns(node);
  if (columns.size() > 1)
    fail(node, fmt::format("this has {} columns, but one is needed here.", columns.size()));
  return std::move(columns[0]);
}

std::vector<TableColumn> Evaluation::evaluate_matrix_call(const Expression& call) {
  std::vector<TableColumn> columns;
  if (call.is_call("poly")) {
    for (std::vector<double>& values : polynomial_columns(*this, call))
      columns.push_back(TableColumn::numeric(std::to_string(columns.size() + 1), std::move(values)));
    return columns;
  }
  if (call.operands.empty()) fail(call, "cbind() needs at least one column.");
  std::unordered_set<std::string> names;
  for (const Expression& operand : call.operands) {
    for (TableColumn& column : evaluate_columns(operand)) {
      std::string name = !operand.tag.empty() || operand.kind != Kind::name ? operand.tag : operand.text;
      // R leaves such a column without a name, but labels must be distinct.
      for (std::size_t number = columns.size() + 1; name.empty() || !names.insert(name).second; ++number)
        name = std::to_string(number);
      columns.push_back(TableColumn::numeric(std::move(name), numbers(std::move(column), operand)));
    }
  }
  return columns;
}

TableColumn Evaluation::select_column(const Expression& call) {
  if (!matrices_.contains(&call)) {
    std::vector<TableColumn> columns = evaluate_columns(call);
    matrices_[&call] = std::move(columns);
  }
  const std::vector<TableColumn>& matrix = matrices_[&call];
  if (matrix.size() == 1) return matrix[0];
  if (loop_.matrix == nullptr) loop_.matrix = &matrix;
  if (matrix.size() != loop_.matrix->size()) {
    fail(call, fmt::format("this has {} columns, and cannot be combined with a value that has {}.",
                           matrix.size(), loop_.matrix->size()));
  }
  return matrix[loop_.index];
}

std::string Evaluation::format_level(double number) {
  has_numeric_levels_ = true;
  const bool is_whole = revision_ > 1 && number == std::floor(number) && std::abs(number) < 1e15;
  return is_whole ? std::to_string(static_cast<std::int64_t>(number)) : label_of(number);
}

const std::vector<std::string>& Evaluation::get_fitted_levels(const Expression& call,
                                                              const std::vector<std::string>& levels) {
  return constants_.levels.try_emplace(label_of(call), levels).first->second;
}

bool is_constant_name(std::string_view name) { return name == "pi" || name == "T" || name == "F"; }

TableColumn Evaluation::value(const Expression& node) {
  switch (node.kind) {
    case Kind::number:
      return TableColumn::numeric("", {node.number});
    case Kind::logical:
      return logical_from({node.number});
    case Kind::string:
      return TableColumn::categorical("", {0}, {node.text});
    case Kind::name:
      return named(node);
    case Kind::call:
      return is_matrix_call(node) ? select_column(node) : call_function(*this, node);
    case Kind::parentheses:
      return value(node.operands[0]);
    case Kind::prefix: {
      std::vector<double> values = numbers(node.operands[0]);
      if (node.text == "!") return logical_from(elementwise(std::move(values), {0}, test<std::equal_to<>>));
      return TableColumn::numeric(
          "", elementwise(std::move(values), {node.text == "-" ? -1.0 : 1.0}, std::multiplies()));
    }
    case Kind::chain: {
      TableColumn result = value(node.operands[0]);
      for (const Expression& operand : std::span(node.operands).subspan(1)) {
        result = operate(std::move(result), node, operand);
      }
      return result;
    }
    default:
      fail(node, "a dot can only be a term of its own, right of the ~. Name a column here.");
  }
}

TableColumn Evaluation::named(const Expression& node) {
  if (frame_.has(node.text) || !is_constant_name(node.text)) {
    if (!caches_columns_) return frame_.take(node.text);
    if (!table_columns_.contains(node.text)) table_columns_[node.text] = frame_.take(node.text);
    return table_columns_[node.text];
  }
  return node.text == "pi" ? TableColumn::numeric("", {std::numbers::pi})
                           : TableColumn::logical("", {node.text == "T"});
}

TableColumn Evaluation::operate(TableColumn left, const Expression& chain, const Expression& right) {
  if (right.tag == "%in%") {
    if (!is_string_list(right)) discard_labels(left);
    return membership(as_factor(*this, std::move(left), chain), texts(right));
  }
  const Operator* const found = std::ranges::find(operators, right.tag, &Operator::text);
  if (found == std::end(operators)) {
    fail(right, fmt::format("{} cannot be used inside a function. Use *, & or |.", right.tag));
  }
  TableColumn other = value(right);
  const bool of_texts = (left.type == ColumnType::categorical || other.type == ColumnType::categorical) &&
                        has_labels(left) && has_labels(other);
  if (of_texts && other.type != left.type) {
    TableColumn& text = left.type == ColumnType::categorical ? left : other;
    text.levels = resolve_levels(text.levels, (&text == &left ? other : left).levels);
  }
  SharedCodes operands =
      of_texts && (right.tag == "==" || right.tag == "!=")
          ? encode_together(left, other)
          : SharedCodes{numbers(std::move(left), chain.operands[0]), numbers(std::move(other), right)};
  std::vector<double> result = elementwise(std::move(operands.left), operands.right, found->operation);
  return found->logical ? logical_from(result) : TableColumn::numeric("", std::move(result));
}

std::vector<double> Evaluation::numbers(TableColumn value, const Expression& node) const {
  if (value.type == ColumnType::numeric) return std::move(value.values);
  if (!value.doubt.empty()) throw InputError(value.doubt);
  if (value.type == ColumnType::categorical) {
    const auto first = std::ranges::find_if(value.codes, [](std::int32_t code) { return code >= 0; });
    const std::string example = first == value.codes.end()
                                    ? ""
                                    : fmt::format(" ({} in row {})", quote(value.levels[*first]),
                                                  frame_.rows_before() + (first - value.codes.begin()) + 1);
    throw InputError(fmt::format("{} holds text{}, but numbers are needed there. Use a numeric column.",
                                 quote(label_of(node)), example));
  }
  std::vector<double> values(value.codes.size());
  std::ranges::transform(value.codes, values.begin(),
                         [](std::int32_t code) { return code < 0 ? undefined : code; });
  return values;
}

double Evaluation::scalar(const Expression& node) {
  const std::vector<double> values = numbers(evaluate_single_column(node), node);
  if (values.size() != 1) fail(node, "this differs from row to row. Give one number.");
  return values[0];
}

std::vector<std::string> Evaluation::texts(const Expression& node) {
  std::vector<std::string> texts;
  for (const Expression& element : node.is_call("c") ? std::span(node.operands) : std::span(&node, 1)) {
    const bool spelled = element.kind == Kind::string || element.kind == Kind::logical;
    texts.push_back(spelled ? element.text : format_level(scalar(element)));
  }
  return texts;
}

std::vector<const Expression*> Evaluation::arguments(const Expression& call, std::size_t required,
                                                     std::initializer_list<std::string_view> keywords) const {
  std::vector<const Expression*> matched(keywords.size());
  const auto refuse = [&](const Expression& node, std::string_view problem) {
    fail(node, fmt::format("{}. The arguments are {}({}).", problem, call.text, fmt::join(keywords, ", ")));
  };
  for (const Expression& argument : call.operands) {
    if (argument.tag.empty()) continue;
    const std::size_t place = std::ranges::find(keywords, argument.tag) - keywords.begin();
    if (place == keywords.size() || matched[place] != nullptr)
      refuse(argument, "this keyword is not expected");
    matched[place] = &argument;
  }
  for (const Expression& argument : call.operands) {
    if (!argument.tag.empty()) continue;
    const auto free = std::ranges::find(matched, nullptr);
    if (free == matched.end()) refuse(argument, "this is one argument too many");
    *free = &argument;
  }
  if (std::count(matched.begin(), matched.begin() + required, nullptr) > 0)
    refuse(call, "an argument is missing");
  return matched;
}

const std::vector<double>& Evaluation::constants(const Expression& call,
                                                 const std::function<std::vector<double>()>& fit) {
  const auto [entry, added] = constants_.numbers.try_emplace(
      loop_.index == 0 ? label_of(call) : fmt::format("{}[, {}]", label_of(call), loop_.index + 1));
  if (added) entry->second = fit();
  return entry->second;
}

}  // namespace halfturn
