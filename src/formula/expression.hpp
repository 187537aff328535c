// The syntax tree of a formula, and how it is written in labels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace halfturn {

struct Expression {
  /// A chain is a run of operands joined by operators of one precedence, as in a + b - c. It keeps the tree
  /// shallow however many terms a formula has.
  enum class Kind { number, logical, string, name, dot, call, parentheses, prefix, chain };

  Kind kind = Kind::number;
  std::string text;  ///< The name, function, string or prefix operator.
  double number = 0;
  std::vector<Expression> operands;
  std::string tag;           ///< In a chain, the operator before this operand; in a call, its keyword.
  std::size_t position = 0;  ///< Its offset in the formula.

  bool is_call(std::string_view function) const { return kind == Kind::call && text == function; }
  bool has_dot() const { return kind == Kind::dot || std::ranges::any_of(operands, &Expression::has_dot); }

  /// Calls visit(name) for each column that the expression mentions.
  template <class Visit>
  void for_each_name(const Visit& visit) const {
    if (kind == Kind::name) visit(*this);
    for (const Expression& operand : operands) operand.for_each_name(visit);
  }
};

struct Formula {
  std::string text;
  Expression response;
  Expression predictors;
};

/// Throws InputError with the position of a fault.
Formula parse_formula(std::string_view text);

/// Throws InputError with the problem, the formula, and a caret under the character at `position`.
[[noreturn]] void fail_at(std::string_view formula, std::size_t position, std::string_view problem);

/// As R writes the expression in a label.
std::string label_of(const Expression& expression);

/// As R writes a number: 15 significant digits, in whichever notation is shorter.
std::string label_of(double number);

/// Whether it calls factor(), as.factor(), ordered(), as.ordered() or relevel().
bool is_factor_call(const Expression& expression);

/// Whether the byte can be part of a name without backticks.
bool is_name_character(char character);

}  // namespace halfturn
