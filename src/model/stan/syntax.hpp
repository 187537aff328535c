// The syntax tree of a Stan program. stanli's MIR has no line numbers, changes format between releases, and
// is available only after the optimizer whose faults must be detected.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/stan/source.hpp"

namespace halfturn::stan {

struct Expression {
  enum class Kind {
    omitted,  ///< A bound that is left out.
    integer,  ///< `text` has the digits.
    real,
    string,
    variable,
    call,       ///< `text` names the function.
    operation,  ///< `text` is the operator, with one, two or three operands.
    index,      ///< The container, then its indices.
    range,      ///< An index with a lower and an upper bound.
    literal,    ///< `text` is "{" for an array, "[" for a row vector or matrix, and "(" for a tuple.
  };

  Kind kind = Kind::omitted;
  std::string text;
  std::vector<Expression> operands;
  Location location;
};

struct Type {
  std::string base;                 ///< Such as "int", "cov_matrix" or "tuple".
  std::vector<Expression> extents;  ///< Outermost first, and omitted in a function's signature.
  std::vector<Expression> bounds;   ///< Lower, upper, offset and multiplier, as far as they are given.
};

struct Statement {
  enum class Kind {
    declaration,  ///< Of `name`, with `type` and an optional initializer.
    assignment,   ///< `name` is the operator, between two expressions.
    increment,    ///< `target +=`, or `~` as a call of the density, followed by any truncation bounds.
    call,
    range_loop,    ///< `name` runs between two expressions.
    element_loop,  ///< `name` runs over one expression.
    while_loop,
    branch,
    block,
    function_return,
    jump,  ///< `break` or `continue`.
  };

  Kind kind = Kind::block;
  std::string name;
  Type type;
  std::vector<Expression> expressions;
  std::vector<Statement> body;
  Location location;
};

struct Function {
  std::string name;
  std::vector<Statement> parameters;
  Statement body;
};

struct Syntax {
  std::vector<Function> functions;
  std::vector<Statement> data, transformed_data, parameters, transformed_parameters, model,
      generated_quantities;
  /// The first token that could not be parsed. The blocks above are then incomplete.
  std::optional<Location> error;
};

/// Accepts more than stanc does, which must check the program too.
Syntax parse_program(std::span<const Token> tokens);

/// Calls `visit` on each of the statements, and on every statement within them.
void visit_statements(std::span<const Statement> statements,
                      const std::function<void(const Statement&)>& visit);

/// The same for all statements of a program, those of its functions included.
void visit_statements(const Syntax& syntax, const std::function<void(const Statement&)>& visit);

/// Whether the expression, or one within it, satisfies the predicate.
bool contains_expression(const Expression& expression,
                         const std::function<bool(const Expression&)>& predicate);

}  // namespace halfturn::stan
