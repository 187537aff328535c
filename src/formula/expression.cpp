// Writes expressions as R does in labels, and points at them in messages.
#include "formula/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "halfturn/error.hpp"

namespace halfturn {
namespace {

std::string enclose(std::string_view text, char mark) {
  std::string enclosed(1, mark);
  for (const char character : text) {
    if (character == mark || character == '\\') enclosed += '\\';
    enclosed += character;
  }
  return enclosed + mark;
}

bool needs_backticks(std::string_view name) {
  if (name.empty() || is_digit(name[0]) || name[0] == '_' || !std::ranges::all_of(name, is_name_character)) {
    return true;
  }
  return name == "TRUE" || name == "FALSE" || (name[0] == '.' && (name.size() == 1 || is_digit(name[1])));
}

std::string label_of_call(const Expression& call) {
  std::string label = call.text + "(";
  for (const Expression& argument : call.operands) {
    if (&argument != call.operands.data()) label += ", ";
    if (!argument.tag.empty()) label += argument.tag + " = ";
    label += label_of(argument);
  }
  return label + ")";
}

std::string label_of_chain(const Expression& chain) {
  std::string label;
  for (const Expression& operand : chain.operands) {
    const std::string& tag = operand.tag;
    const bool tight = tag.empty() || tag == "/" || tag == "^" || tag == ":" || tag == "%%" || tag == "%/%";
    label += tight ? tag : " " + tag + " ";
    label += label_of(operand);
  }
  return label;
}

}  // namespace

bool is_factor_call(const Expression& expression) {
  return std::ranges::any_of(std::array{"factor", "as.factor", "ordered", "as.ordered", "relevel"},
                             [&](const char* name) { return expression.is_call(name); });
}

bool is_name_character(char character) {
  const char lower = static_cast<char>(character | 0x20);
  return (lower >= 'a' && lower <= 'z') || is_digit(character) || character == '.' || character == '_' ||
         (character & 0x80) != 0;
}

std::string label_of(double number) {
  if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number > 0 ? "Inf" : "-Inf";
  if (number == 0) return "0";
  std::string scientific = fmt::format("{:.14e}", std::abs(number));
  const std::size_t mark = scientific.find('e');
  const int exponent = std::stoi(scientific.substr(mark + 1));
  const std::size_t last = scientific.find_last_not_of("0.", mark - 1);
  scientific.erase(last + 1, mark - last - 1);
  const int decimals = std::max(0, static_cast<int>(last == 0 ? 0 : last - 1) - exponent);
  const std::string fixed = fmt::format("{:.{}f}", std::abs(number), decimals);
  return (number < 0 ? "-" : "") + (fixed.size() <= scientific.size() ? fixed : scientific);
}

std::string label_of(const Expression& expression) {
  using enum Expression::Kind;
  switch (expression.kind) {
    case number:
      return label_of(expression.number);
    case string:
      return enclose(expression.text, '"');
    case name:
      return needs_backticks(expression.text) ? enclose(expression.text, '`') : expression.text;
    case call:
      return label_of_call(expression);
    case parentheses:
      return "(" + label_of(expression.operands[0]) + ")";
    case prefix:
      return expression.text + label_of(expression.operands[0]);
    case chain:
      return label_of_chain(expression);
    default:
      return expression.text;
  }
}

void fail_at(std::string_view formula, std::size_t position, std::string_view problem) {
  constexpr std::size_t context = 50;
  std::size_t begin = position - std::min(position, context);
  std::size_t end = std::min(formula.size(), position + context);
  while (begin > 0 && is_continuation(formula[begin])) --begin;
  while (end < formula.size() && is_continuation(formula[end])) ++end;
  std::string shown(formula.substr(begin, end - begin));
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' '; }, ' ');
  throw InputError(fmt::format("At position {} of the formula: {}\n  {}\n  {}^",
                               characters(formula.substr(0, position)) + 1, problem, shown,
                               std::string(characters(formula.substr(begin, position - begin)), ' ')));
}

}  // namespace halfturn
