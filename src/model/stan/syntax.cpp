// A recursive-descent parser for Stan.
#include "model/stan/syntax.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <map>
#include <string_view>
#include <utility>

#include "base/text.hpp"

namespace halfturn::stan {
namespace {

using ExpressionKind = Expression::Kind;
using StatementKind = Statement::Kind;

struct ParseError : std::exception {};

/// Bounds the recursion of the parser and of whatever walks its tree.
constexpr std::size_t max_depth = 500;
constexpr int additive_precedence = 5;
constexpr int prefix_precedence = 8;

/// 0 unless the token is a binary operator.
int get_precedence(const Token& token) {
  static const std::map<std::string_view, int> precedences = {
      {"||", 1}, {"&&", 2}, {"==", 3},  {"!=", 3}, {"<", 4}, {"<=", 4}, {">", 4},
      {">=", 4}, {"+", 5},  {"-", 5},   {"*", 6},  {"/", 6}, {"%", 6},  {".*", 6},
      {"./", 6}, {"\\", 7}, {"%/%", 7}, {"^", 9},  {".^", 9}};
  const auto found = precedences.find(token.text);
  return token.kind == Token::Kind::symbol && found != precedences.end() ? found->second : 0;
}

/// The number of extents of a built-in type, or none if the word names no such type.
std::optional<std::size_t> get_rank(std::string_view word) {
  static const std::map<std::string_view, std::size_t> ranks = {{"int", 0},
                                                                {"real", 0},
                                                                {"complex", 0},
                                                                {"void", 0},
                                                                {"tuple", 0},
                                                                {"vector", 1},
                                                                {"row_vector", 1},
                                                                {"complex_vector", 1},
                                                                {"complex_row_vector", 1},
                                                                {"simplex", 1},
                                                                {"unit_vector", 1},
                                                                {"ordered", 1},
                                                                {"positive_ordered", 1},
                                                                {"sum_to_zero_vector", 1},
                                                                {"matrix", 2},
                                                                {"complex_matrix", 2},
                                                                {"cov_matrix", 2},
                                                                {"corr_matrix", 2},
                                                                {"cholesky_factor_cov", 2},
                                                                {"cholesky_factor_corr", 2},
                                                                {"sum_to_zero_matrix", 2},
                                                                {"row_stochastic_matrix", 2},
                                                                {"column_stochastic_matrix", 2}};
  const auto found = ranks.find(word);
  return found == ranks.end() ? std::nullopt : std::optional(found->second);
}

class Parser {
 public:
  explicit Parser(std::span<const Token> tokens) : tokens_(tokens) {}

  Location get_location() const { return tokens_[std::min(position_, tokens_.size() - 1)].location; }

  void parse_blocks(Syntax& syntax) {
    const std::map<std::string_view, std::vector<Statement>*> blocks = {
        {"data", &syntax.data},
        {"transformeddata", &syntax.transformed_data},
        {"parameters", &syntax.parameters},
        {"transformedparameters", &syntax.transformed_parameters},
        {"model", &syntax.model},
        {"generatedquantities", &syntax.generated_quantities}};
    while (position_ < tokens_.size()) {
      std::string title;
      while (!accept("{")) title += take_word();
      if (title == "functions") {
        while (!accept("}")) parse_function(syntax.functions);
      } else if (blocks.contains(title)) {
        while (!accept("}")) parse_statement(*blocks.at(title));
      } else {
        throw ParseError();
      }
    }
  }

 private:
  /// Restores the depth that held at its construction.
  class DepthGuard {
   public:
    explicit DepthGuard(std::size_t& depth) : depth_(depth), initial_(depth) { descend(); }
    ~DepthGuard() { depth_ = initial_; }
    void descend() {
      if (++depth_ > max_depth) throw ParseError();
    }

   private:
    std::size_t& depth_;
    std::size_t initial_;
  };

  const Token& peek() const {
    if (position_ >= tokens_.size()) throw ParseError();
    return tokens_[position_];
  }
  bool is_next(std::string_view text) const {
    return peek().kind != Token::Kind::string && peek().text == text;
  }
  bool accept(std::string_view text) {
    if (!is_next(text)) return false;
    ++position_;
    return true;
  }
  void expect(std::string_view text) {
    if (!accept(text)) throw ParseError();
  }
  const Token& take_token() {
    const Token& token = peek();
    ++position_;
    return token;
  }
  std::string take_word() {
    if (peek().kind != Token::Kind::word) throw ParseError();
    return take_token().text;
  }

  template <class... Operands>
  static Expression make_expression(ExpressionKind kind, const Token& token, Operands... operands) {
    Expression expression{kind, token.text, {}, token.location};
    (expression.operands.push_back(std::move(operands)), ...);
    return expression;
  }

  void parse_list(std::string_view end, std::vector<Expression>& items) {
    while (!accept(end)) {
      items.push_back(parse_expression());
      if (!is_next(end) && !accept("|")) expect(",");
    }
  }

  Expression parse_optional_expression() {
    return is_next(":") || is_next(",") || is_next("]") ? Expression() : parse_expression();
  }

  Expression parse_index() {
    const Token& start = peek();
    Expression lower = parse_optional_expression();
    if (!accept(":") && lower.kind != ExpressionKind::omitted) return lower;
    Expression upper = parse_optional_expression();
    return make_expression(ExpressionKind::range, start, std::move(lower), std::move(upper));
  }

  Expression parse_primary() {
    const Token& token = take_token();
    Expression result = make_expression(ExpressionKind::literal, token);
    if (token.kind == Token::Kind::string) {
      result.kind = ExpressionKind::string;
    } else if (token.kind == Token::Kind::number) {
      std::erase(result.text, '_');
      result.kind =
          std::ranges::all_of(result.text, is_digit) ? ExpressionKind::integer : ExpressionKind::real;
    } else if (token.kind == Token::Kind::word) {
      result.kind = accept("(") ? ExpressionKind::call : ExpressionKind::variable;
      if (result.kind == ExpressionKind::call) parse_list(")", result.operands);
    } else if (token.text == "(") {
      parse_list(")", result.operands);
      if (result.operands.size() == 1) return std::move(result.operands[0]);
    } else if (token.text == "{" || token.text == "[") {
      parse_list(token.text == "{" ? "}" : "]", result.operands);
    } else {
      throw ParseError();
    }
    return result;
  }

  /// A tuple's projection is tokenized as a number, such as ".1".
  Expression parse_postfix() {
    Expression result = parse_primary();
    for (DepthGuard guard(depth_);; guard.descend()) {
      if (is_next("[")) {
        result = make_expression(ExpressionKind::index, take_token(), std::move(result));
        do {
          result.operands.push_back(parse_index());
        } while (accept(","));
        expect("]");
      } else if (is_next("'") || (peek().kind == Token::Kind::number && peek().text.starts_with('.'))) {
        result = make_expression(ExpressionKind::operation, take_token(), std::move(result));
      } else {
        return result;
      }
    }
  }

  Expression parse_prefix() {
    if (!is_next("-") && !is_next("+") && !is_next("!")) return parse_postfix();
    const Token& token = take_token();
    return make_expression(ExpressionKind::operation, token, parse_binary(prefix_precedence));
  }

  Expression parse_binary(int min_precedence) {
    DepthGuard guard(depth_);
    Expression result = parse_prefix();
    for (int precedence = 0; (precedence = get_precedence(peek())) >= min_precedence; guard.descend()) {
      const Token& token = take_token();
      const bool is_right_associative = precedence > prefix_precedence;
      Expression right = parse_binary(is_right_associative ? precedence : precedence + 1);
      result = make_expression(ExpressionKind::operation, token, std::move(result), std::move(right));
    }
    return result;
  }

  Expression parse_expression() {
    const DepthGuard guard(depth_);
    Expression result = parse_binary(1);
    if (!is_next("?")) return result;
    result = make_expression(ExpressionKind::operation, take_token(), std::move(result));
    result.operands.push_back(parse_expression());
    expect(":");
    result.operands.push_back(parse_expression());
    return result;
  }

  void parse_extents(std::vector<Expression>& extents) {
    if (!accept("[")) return;
    do {
      extents.push_back(parse_optional_expression());
    } while (accept(","));
    expect("]");
  }

  Type parse_type() {
    const DepthGuard guard(depth_);
    Type type;
    accept("data");
    if (accept("array")) parse_extents(type.extents);
    type.base = take_word();
    const std::optional<std::size_t> rank = get_rank(type.base);
    if (!rank) throw ParseError();
    if (type.base == "tuple" && accept("(")) {
      while (!accept(")")) {
        parse_type();
        accept(",");
      }
    }
    if (accept("<")) {
      do {
        take_word();
        expect("=");
        type.bounds.push_back(parse_binary(additive_precedence));
      } while (accept(","));
      expect(">");
    }
    const std::size_t array_rank = type.extents.size();
    parse_extents(type.extents);
    // A square matrix is declared with one extent.
    const Expression last = type.extents.size() > array_rank ? type.extents.back() : Expression();
    type.extents.resize(array_rank + *rank, last);
    return type;
  }

  void parse_function(std::vector<Function>& functions) {
    parse_type();
    Function function{take_word()};
    expect("(");
    while (!accept(")")) {
      Statement parameter{.kind = StatementKind::declaration, .type = parse_type()};
      parameter.location = get_location();
      parameter.name = take_word();
      function.parameters.push_back(std::move(parameter));
      accept(",");
    }
    if (accept(";")) return;
    function.body = parse_body();
    functions.push_back(std::move(function));
  }

  void parse_declarations(std::vector<Statement>& statements) {
    const Type type = parse_type();
    do {
      Statement declaration{.kind = StatementKind::declaration, .type = type, .location = get_location()};
      declaration.name = take_word();
      if (accept("=")) declaration.expressions.push_back(parse_expression());
      statements.push_back(std::move(declaration));
    } while (accept(","));
    expect(";");
  }

  Statement parse_body() {
    Statement block{.location = get_location()};
    parse_statement(block.body);
    return block;
  }

  void parse_conditional(Statement& statement) {
    expect("(");
    statement.expressions.push_back(parse_expression());
    expect(")");
    statement.body.push_back(parse_body());
  }

  void parse_for(Statement& loop) {
    expect("(");
    loop.name = take_word();
    expect("in");
    loop.expressions.push_back(parse_expression());
    if (accept(":")) loop.expressions.push_back(parse_expression());
    loop.kind = loop.expressions.size() == 2 ? StatementKind::range_loop : StatementKind::element_loop;
    expect(")");
    loop.body.push_back(parse_body());
  }

  void parse_distribution(Statement& statement, Expression outcome) {
    statement.kind = StatementKind::increment;
    Expression density = parse_primary();
    density.text += "_lupdf";
    density.operands.insert(density.operands.begin(), std::move(outcome));
    statement.expressions.push_back(std::move(density));
    if (accept("T")) parse_extents(statement.expressions);
  }

  /// A statement that begins with an expression.
  void parse_simple(Statement& statement) {
    constexpr std::array<std::string_view, 7> assignments = {"=", "+=", "-=", "*=", "/=", ".*=", "./="};
    Expression first = parse_expression();
    if (accept("~")) {
      parse_distribution(statement, std::move(first));
    } else if (std::ranges::find(assignments, peek().text) != assignments.end()) {
      statement.name = take_token().text;
      const bool is_increment = first.kind == ExpressionKind::variable && first.text == "target";
      statement.kind = is_increment ? StatementKind::increment : StatementKind::assignment;
      if (!is_increment) statement.expressions.push_back(std::move(first));
      statement.expressions.push_back(parse_expression());
    } else {
      statement.kind = StatementKind::call;
      statement.expressions.push_back(std::move(first));
    }
    expect(";");
  }

  void parse_statement(std::vector<Statement>& statements) {
    const DepthGuard guard(depth_);
    if (is_next("array") || get_rank(peek().text)) return parse_declarations(statements);
    if (accept(";")) return;
    Statement statement{.location = get_location()};
    if (accept("profile")) parse_primary();
    if (accept("{")) {
      while (!accept("}")) parse_statement(statement.body);
    } else if (accept("for")) {
      parse_for(statement);
    } else if (accept("while")) {
      statement.kind = StatementKind::while_loop;
      parse_conditional(statement);
    } else if (accept("if")) {
      statement.kind = StatementKind::branch;
      parse_conditional(statement);
      if (accept("else")) statement.body.push_back(parse_body());
    } else if (accept("return")) {
      statement.kind = StatementKind::function_return;
      parse_list(";", statement.expressions);
    } else if (is_next("break") || is_next("continue")) {
      statement.kind = StatementKind::jump;
      statement.name = take_word();
    } else {
      parse_simple(statement);
    }
    statements.push_back(std::move(statement));
  }

  std::span<const Token> tokens_;
  std::size_t position_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

Syntax parse_program(std::span<const Token> tokens) {
  Syntax syntax;
  Parser parser(tokens);
  try {
    parser.parse_blocks(syntax);
  } catch (const ParseError&) {
    syntax.error = parser.get_location();
  }
  return syntax;
}

void visit_statements(std::span<const Statement> statements,
                      const std::function<void(const Statement&)>& visit) {
  for (const Statement& statement : statements) {
    visit(statement);
    visit_statements(statement.body, visit);
  }
}

void visit_statements(const Syntax& syntax, const std::function<void(const Statement&)>& visit) {
  for (const Function& function : syntax.functions) visit_statements(function.body.body, visit);
  for (const auto* block : {&syntax.data, &syntax.transformed_data, &syntax.parameters,
                            &syntax.transformed_parameters, &syntax.model, &syntax.generated_quantities})
    visit_statements(*block, visit);
}

bool contains_expression(const Expression& expression,
                         const std::function<bool(const Expression&)>& predicate) {
  return predicate(expression) || std::ranges::any_of(expression.operands, [&](const Expression& operand) {
           return contains_expression(operand, predicate);
         });
}

}  // namespace halfturn::stan
