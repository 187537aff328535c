// Walks a program in execution order, with each call of a user-defined function expanded, and tracks which
// values are known only at run time, which vary with a loop, and which are copies of a variable.
#include "model/stan/hazards.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "model/stan/extents.hpp"
#include "model/stan/function_hazards.hpp"

namespace halfturn::stan {
namespace {

using ExpressionKind = Expression::Kind;
using StatementKind = Statement::Kind;

/// Expanding calls can take exponential time.
constexpr std::size_t max_statement_visits = 200'000;
constexpr std::size_t max_call_depth = 20;

struct Variable;

struct Value {
  bool is_runtime = false;      ///< stanli cannot compute it when it loads the model.
  std::set<std::size_t> loops;  ///< The start times of the loops whose iteration it depends on.
  Extents extents;
  std::vector<Variable*> aliases;  ///< The variables whose storage it may share.

  void depend_on(const Value& other) {
    is_runtime |= other.is_runtime;
    loops.insert(other.loops.begin(), other.loops.end());
  }
};

/// Times count visited statements, and are the same in every pass.
struct Variable {
  const Statement* declaration = nullptr;
  Value value;
  Constant constant;
  bool is_global = false;
  bool is_read = false;
  bool is_reassigned = false;
  std::size_t declaration_time = 0;
  std::size_t read_time = 0;       ///< The last read in this pass.
  std::size_t overwrite_time = 0;  ///< The last store in this pass that could corrupt a copy.
  std::size_t store_time = 0;      ///< The last store of any kind in this pass.
  std::optional<Location> copy;
};

bool is_call_of(const Expression& expression, std::string_view suffix) {
  return expression.kind == ExpressionKind::call && expression.text.ends_with(suffix);
}

/// The four spellings of a density have one definition.
std::string get_definition_name(const std::string& name) {
  for (const std::string_view suffix : {"_lpmf", "_lupdf", "_lupmf"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size()) + "_lpdf";
  }
  return name;
}

/// Whether stanli may return an operand's own storage as the result.
bool may_alias(const Expression& expression) {
  const std::string& name = expression.text;
  const auto is_whole_range = [](const Expression& index) {
    return index.kind == ExpressionKind::range && index.operands[1].kind == ExpressionKind::omitted;
  };
  switch (expression.kind) {
    case ExpressionKind::index:
      return std::ranges::all_of(std::span(expression.operands).subspan(1), is_whole_range);
    case ExpressionKind::operation:
      return name == "'" || name == "?" || (name == "+" && expression.operands.size() == 1);
    case ExpressionKind::call:
      return name.starts_with("to_") || name == "transpose" || name == "plus";
    default:
      return expression.kind == ExpressionKind::literal;
  }
}

class Analyzer {
 public:
  Analyzer(const Syntax& syntax, const CheckedData& data, StanliSeries series)
      : syntax_(syntax), data_(data), series_(series) {
    for (const Function& function : syntax.functions)
      functions_.emplace(get_definition_name(function.name), &function);
  }

  /// A statement in a loop depends on later ones, so passes repeat until one learns nothing.
  std::optional<Hazard> find_first() {
    do {
      has_changed_ = false;
      hazard_.reset();
      run_pass();
    } while (has_changed_ && time_ < max_statement_visits);
    for (const Variable& variable : variables_) {
      // The optimizer removes such a variable, and with it any rejection by the functions that compute it.
      if (!variable.is_global && !variable.is_read && variable.store_time > 0)
        report("a local variable that is computed and never used", variable.declaration->location);
    }
    return hazard_;
  }

 private:
  enum class Block { data, parameters, log_density, generated_quantities };

  /// One expanded call of a user-defined function.
  struct Frame {
    const Function* function;
    std::size_t first_scope_index;
    std::size_t loop_depth;
    Value result;
  };

  void report(std::string construct, Location location) {
    if (!hazard_) hazard_ = Hazard{std::move(construct), location};
  }

  void set_flag(bool& flag) { has_changed_ |= !std::exchange(flag, true); }

  void run_pass() {
    time_ = variable_count_ = 0;
    scope_.clear();
    visit_block(Block::data, syntax_.data);
    for (Variable* variable : scope_) {
      const auto found = data_.constants.find(variable->declaration->name);
      if (found != data_.constants.end()) variable->constant = found->second;
    }
    visit_block(Block::data, syntax_.transformed_data);
    visit_block(Block::parameters, syntax_.parameters);
    visit_block(Block::log_density, syntax_.transformed_parameters);
    visit_scope(syntax_.model);
    visit_block(Block::generated_quantities, syntax_.generated_quantities);
  }

  void visit_block(Block block, std::span<const Statement> statements) {
    block_ = block;
    for (const Statement& statement : statements) visit_statement(statement);
  }

  void visit_scope(std::span<const Statement> statements) {
    const std::size_t scope_size = scope_.size();
    ++scope_depth_;
    for (const Statement& statement : statements) visit_statement(statement);
    --scope_depth_;
    scope_.resize(scope_size);
  }

  // Variables

  Variable* find_variable(const std::string& name) const {
    const std::size_t first = frames_.empty() ? 0 : frames_.back().first_scope_index;
    for (std::size_t index = scope_.size(); index-- > first;) {
      if (scope_[index]->declaration->name == name) return scope_[index];
    }
    return nullptr;
  }

  ConstantLookup get_lookup() const {
    return [this](const std::string& name) -> const Constant* {
      const Variable* variable = find_variable(name);
      const bool is_known = variable && !variable->is_reassigned &&
                            (variable->constant.integer || !variable->constant.json.empty());
      return is_known ? &variable->constant : nullptr;
    };
  }

  /// Each pass creates the same variables in the same order, and so finds what earlier passes learned.
  Variable& create_variable(const Statement& declaration, Extents extents) {
    if (variable_count_ == variables_.size()) {
      variables_.emplace_back();
      has_changed_ = true;
    }
    Variable& variable = variables_[variable_count_++];
    variable.declaration = &declaration;
    variable.value.extents = std::move(extents);
    variable.is_global = scope_depth_ == 0 && frames_.empty();
    variable.declaration_time = time_;
    variable.read_time = variable.overwrite_time = variable.store_time = 0;
    variable.copy.reset();
    return variable;
  }

  void add_dependencies(Variable& variable, const Value& value) {
    const auto before = std::pair(variable.value.is_runtime, variable.value.loops.size());
    variable.value.depend_on(value);
    has_changed_ |= before != std::pair(variable.value.is_runtime, variable.value.loops.size());
  }

  /// The start of the outermost loop that the variable outlives, after which any statement may run again.
  std::optional<std::size_t> get_repetition_start(const Variable& variable) const {
    const auto start = loops_.upper_bound(variable.declaration_time);
    return start == loops_.end() ? std::nullopt : std::optional(*start);
  }

  /// stanc's copy propagation misses a later assignment to a global, and stanli's store forwarding drops an
  /// element store that only the copy reads.
  void record_store(Variable& variable, const Value& value, bool is_indexed, Location location) {
    constexpr const char* construct = "a copy of a variable that is modified afterwards";
    for (Variable* source : value.aliases) {
      source->copy = location;
      const auto start = get_repetition_start(*source);
      if (start && source->overwrite_time >= *start) report(construct, location);
    }
    variable.store_time = time_;
    if (variable.is_global || (is_indexed && block_ != Block::data)) {
      variable.overwrite_time = time_;
      if (variable.copy) report(construct, *variable.copy);
    }
    add_dependencies(variable, value);
  }

  // Expressions

  Value visit_variable(const Expression& expression) {
    Variable* variable = find_variable(expression.text);
    if (!variable) {
      // A function that is passed to a solver or to reduce_sum.
      expand_calls(expression, {});
      return {.is_runtime = block_ != Block::data};
    }
    set_flag(variable->is_read);
    variable->read_time = time_;
    const bool is_local = !variable->is_global && variable->declaration->kind == StatementKind::declaration;
    if (is_local && variable->store_time == 0 && !variable->is_reassigned)
      report("a variable that is read and never assigned", expression.location);
    Value value = variable->value;
    value.aliases.push_back(variable);
    return value;
  }

  void check_index(const Expression& expression, std::span<const Value> operands) {
    for (std::size_t operand = 1; operand < operands.size(); ++operand) {
      const Expression& index = expression.operands[operand];
      if (operands[operand].is_runtime &&
          (index.kind == ExpressionKind::range || block_ != Block::generated_quantities))
        report("an index that depends on a parameter", index.location);
      if (index.kind != ExpressionKind::range || index.operands[0].kind == ExpressionKind::omitted ||
          index.operands[1].kind != ExpressionKind::omitted)
        continue;
      const Extent first = evaluate_integer(index.operands[0], get_lookup());
      const Extents& extents = operands[0].extents;
      const Extent extent = extents && operand <= extents->size() ? (*extents)[operand - 1] : std::nullopt;
      if (!first || *first > extent.value_or(2))
        report("a range without an upper bound that may start past the end", index.location);
    }
  }

  Value visit_expression(const Expression& expression) {
    if (expression.kind == ExpressionKind::variable) return visit_variable(expression);
    const std::string& name = expression.text;
    const Location location = expression.location;
    const bool is_operation = expression.kind == ExpressionKind::operation;
    const bool is_conditional = is_operation && (name == "?" || name == "&&" || name == "||");
    const std::size_t branch_depth = runtime_branch_depth_;
    std::vector<Value> operands;
    std::vector<Extents> extents;
    Value result;
    for (const Expression& operand : expression.operands) {
      operands.push_back(visit_expression(operand));
      extents.push_back(operands.back().extents);
      result.depend_on(operands.back());
      if (is_conditional && operands[0].is_runtime) runtime_branch_depth_ = branch_depth + 1;
    }
    runtime_branch_depth_ = branch_depth;

    if (expression.kind == ExpressionKind::call) {
      if ((name.ends_with("_lupdf") || name.ends_with("_lupmf")) && &expression != unnormalized_term_)
        report(name + " within a function or a larger expression", location);
      if (functions_.contains(get_definition_name(name))) return expand_calls(expression, operands);
      if (const auto construct = find_function_hazard(name, extents, series_)) report(*construct, location);
      if (name.ends_with("_rng")) result.depend_on({block_ != Block::data, loops_});
      if (name == "size" || name == "rows" || name == "cols" || name == "num_elements" || name == "dims")
        result.is_runtime = false;
    }
    if (expression.kind == ExpressionKind::index) check_index(expression, operands);
    if (expression.kind == ExpressionKind::literal && name == "(") report("a tuple", location);
    if (expression.kind == ExpressionKind::real && name.ends_with('i')) report("a complex number", location);
    result.extents = infer_extents(expression, extents, get_lookup());
    if (is_conditional && operands[0].is_runtime && !is_scalar(result.extents))
      report("a choice between containers that depends on a parameter", location);
    if (may_alias(expression)) {
      for (const Value& operand : operands)
        result.aliases.insert(result.aliases.end(), operand.aliases.begin(), operand.aliases.end());
    }
    return result;
  }

  // Functions

  /// Visits every overload. Without `arguments`, the function is a callback, which stanli runs in the same
  /// register machine as a branch on a parameter.
  Value expand_calls(const Expression& call, std::span<const Value> arguments) {
    const bool is_callback = call.kind == ExpressionKind::variable;
    if (runtime_branch_depth_ > 0)
      report("a call of a user-defined function in a branch that depends on a parameter", call.location);
    for (const Expression& argument : call.operands) {
      if (contains_expression(argument, [](const Expression& each) { return is_call_of(each, "_rng"); }))
        report("a random argument of a user-defined function", call.location);
    }
    const Block block = block_;
    if (is_callback && block == Block::data) block_ = Block::log_density;
    callback_depth_ += is_callback;
    Value result;
    const auto [first, last] = functions_.equal_range(get_definition_name(call.text));
    for (auto overload = first; overload != last; ++overload) {
      const Function& function = *overload->second;
      if (!is_callback && function.parameters.size() != arguments.size()) continue;
      const Value returned = expand_call(function, call, arguments);
      result.depend_on(returned);
      result.aliases.insert(result.aliases.end(), returned.aliases.begin(), returned.aliases.end());
      if (std::next(first) == last) result.extents = returned.extents;
    }
    callback_depth_ -= is_callback;
    block_ = block;
    return result;
  }

  Value expand_call(const Function& function, const Expression& call, std::span<const Value> arguments) {
    if (frames_.size() >= max_call_depth || std::ranges::count(frames_, &function, &Frame::function) > 0) {
      report("a recursive or deeply nested function", call.location);
      return {};
    }
    std::vector<Variable*> parameters;
    for (std::size_t index = 0; index < function.parameters.size(); ++index) {
      const Statement& parameter = function.parameters[index];
      const bool has_argument = !arguments.empty();
      const Value argument =
          has_argument ? arguments[index] : Value{.is_runtime = parameter.type.base != "int"};
      const std::vector<Extent> declared(parameter.type.extents.size());
      Variable& variable = create_variable(parameter, argument.extents.value_or(declared));
      check_type(parameter);
      add_dependencies(variable, argument);
      variable.value.aliases = argument.aliases;
      if (has_argument) variable.constant.integer = evaluate_integer(call.operands[index], get_lookup());
      variable.is_global = true;
      parameters.push_back(&variable);
    }
    frames_.push_back({&function, scope_.size(), loops_.size()});
    scope_.insert(scope_.end(), parameters.begin(), parameters.end());
    visit_scope(function.body.body);
    Frame frame = std::move(frames_.back());
    frames_.pop_back();
    scope_.resize(frame.first_scope_index);
    return frame.result;
  }

  void visit_return(const Statement& statement) {
    if (frames_.empty()) return;
    if (loops_.size() > frames_.back().loop_depth) report("a return from within a loop", statement.location);
    if (statement.expressions.empty()) return report("a return from a void function", statement.location);
    const Value value = visit_expression(statement.expressions[0]);
    Value& result = frames_.back().result;
    result.depend_on(value);
    result.aliases.insert(result.aliases.end(), value.aliases.begin(), value.aliases.end());
    // Another return may give other extents.
    result.extents = value.extents ? Extents(std::vector<Extent>(value.extents->size())) : std::nullopt;
  }

  // Statements

  void check_type(const Statement& declaration) {
    const std::string& base = declaration.type.base;
    if (base == "tuple") report("a tuple", declaration.location);
    if (base.starts_with("complex")) report("a complex number", declaration.location);
  }

  void check_sizes(const Extents& left, const Extents& right, Location location) {
    if (have_different_sizes(left, right)) report("an assignment between different sizes", location);
    // stanli resizes a callback's variable to fit, where Stan stops.
    if (callback_depth_ > 0 && left && left->size() == 1 && left->front() && left != right)
      report("an assignment in a callback whose two sides may differ in size", location);
  }

  void visit_declaration(const Statement& statement) {
    check_type(statement);
    std::vector<Extent> extents;
    for (const Expression& extent : statement.type.extents) {
      if (visit_expression(extent).is_runtime)
        report("a size that depends on a parameter", statement.location);
      extents.push_back(evaluate_integer(extent, get_lookup()));
    }
    for (const Expression& bound : statement.type.bounds) visit_expression(bound);
    const bool has_initializer = !statement.expressions.empty();
    const Value initial = has_initializer ? visit_expression(statement.expressions[0]) : Value();
    Variable& variable = create_variable(statement, extents);
    // stanli may leave a real variable to run time even if it is computed from data alone.
    add_dependencies(variable, {.is_runtime = block_ != Block::data && statement.type.base != "int"});
    if (has_initializer) {
      check_sizes(extents, initial.extents, statement.location);
      record_store(variable, initial, false, statement.location);
      if (statement.type.base == "int")
        variable.constant.integer = evaluate_integer(statement.expressions[0], get_lookup());
    }
    scope_.push_back(&variable);
  }

  void visit_assignment(const Statement& statement) {
    const Location location = statement.location;
    const Expression& left = statement.expressions[0];
    const Expression* root = &left;
    Value indices;
    bool has_range = false;
    for (; root->kind == ExpressionKind::index; root = &root->operands[0]) {
      for (const Expression& index : std::span(root->operands).subspan(1)) {
        const Value value = visit_expression(index);
        indices.depend_on(value);
        has_range |= index.kind == ExpressionKind::range || !is_scalar(value.extents);
      }
    }
    Variable* variable = root->kind == ExpressionKind::variable ? find_variable(root->text) : nullptr;
    if (!variable) return report(root->text == "jacobian" ? "jacobian +=" : "a tuple", location);
    set_flag(variable->is_reassigned);
    if (indices.is_runtime) report("an assignment at an index that depends on a parameter", location);

    const bool was_read = variable->is_read;
    const bool had_changed = has_changed_;
    const Extents extents = visit_expression(left).extents;
    variable->is_read = was_read;
    has_changed_ = had_changed;

    variable->read_time = 0;
    Value value = visit_expression(statement.expressions[1]);
    const bool is_compound = statement.name != "=";
    const bool reads_itself = variable->read_time != 0;
    if (reads_itself && (has_range || (callback_depth_ > 0 && !is_scalar(extents))))
      report("an assignment whose two sides may overlap", location);
    const bool is_indexed = root != &left;
    if (is_indexed && !is_scalar(extents) && variable->declaration->type.base == "int" &&
        variable->declaration->type.extents.size() > 1)
      report("an assignment to part of a multidimensional int array", location);
    if (is_compound) value.aliases.clear();
    if (statement.name != "*=" && statement.name != "/=") check_sizes(extents, value.extents, location);
    value.depend_on(indices);
    if (is_compound || reads_itself) value.depend_on({.loops = loops_});
    record_store(*variable, value, is_indexed, location);
  }

  void visit_increment(const Statement& statement) {
    const Expression& term = statement.expressions[0];
    const bool is_tilde = statement.name.empty();
    if (is_tilde || frames_.empty()) unnormalized_term_ = &term;
    const Value value = visit_expression(term);
    // stanc multiplies such a term by the number of iterations, and gives the product the type int.
    if (!std::ranges::includes(value.loops, loops_))
      report("a term of the log density that is the same in every iteration of a loop", statement.location);
    if (series_ == StanliSeries::unswitchable && term.kind != ExpressionKind::call)
      report("a term of the log density that may be added twice", statement.location);
    if (statement.expressions.size() == 1) return;

    // A truncation is a branch on the outcome and the bounds, and stanc gives its normalizer the bounds'
    // type.
    bool has_scalar_arguments = true;
    for (const Expression& argument : term.operands)
      has_scalar_arguments &= is_scalar(visit_expression(argument).extents);
    Value condition = visit_expression(term.operands[0]);
    for (const Expression& bound : std::span(statement.expressions).subspan(1))
      condition.depend_on(visit_expression(bound));
    if (!has_scalar_arguments || functions_.contains(get_definition_name(term.text)) ||
        (condition.is_runtime && !loops_.empty()))
      report("a truncation of a container, of a user-defined distribution, or of a parameter in a loop",
             statement.location);
  }

  void visit_loop(const Statement& statement) {
    const Location location = statement.location;
    const bool is_while = statement.kind == StatementKind::while_loop;
    const std::size_t start_time = time_;
    if (block_ != Block::data && is_while) report("a while loop", location);
    if (block_ != Block::data && series_ == StanliSeries::unswitchable) report("a loop", location);
    Value counter{.loops = {start_time}, .extents = std::vector<Extent>()};
    std::vector<const Variable*> bound_variables;
    for (const Expression& bound : statement.expressions) {
      const Value value = visit_expression(bound);
      counter.depend_on(value);
      if (statement.kind == StatementKind::element_loop) {
        // The elements of a matrix are scalars, and those of an array of vectors are not.
        if (!value.extents || value.extents->size() != 1) counter.extents.reset();
        if (bound.kind != ExpressionKind::variable && bound.kind != ExpressionKind::index &&
            bound.kind != ExpressionKind::literal)
          report("a loop over the elements of a computed container", location);
      } else if (value.is_runtime) {
        report("a loop bound that depends on a parameter", location);
      }
      contains_expression(bound, [&](const Expression& each) {
        if (each.kind == ExpressionKind::call && is_while && functions_.contains(each.text))
          report("a call of a user-defined function in the condition of a while loop", location);
        if (each.kind == ExpressionKind::call && each.text.ends_with("_rng"))
          report("a random loop bound", location);
        return false;
      });
    }
    for (const Variable* variable : scope_) {
      if (!is_while && variable->read_time >= start_time) bound_variables.push_back(variable);
    }

    Variable& variable = create_variable(statement, counter.extents);
    variable.is_global = true;
    add_dependencies(variable, counter);
    scope_.push_back(&variable);
    loops_.insert(start_time);
    visit_scope(statement.body);
    loops_.erase(start_time);
    scope_.pop_back();
    if (std::ranges::any_of(bound_variables,
                            [&](const Variable* each) { return each->store_time > start_time; }))
      report("a loop that modifies a variable of its own bounds", location);
  }

  void visit_branch(const Statement& statement) {
    const bool is_runtime = visit_expression(statement.expressions[0]).is_runtime;
    if (is_runtime && (!loops_.empty() || callback_depth_ > 0))
      report("a branch that depends on a parameter, within a loop or a callback", statement.location);
    runtime_branch_depth_ += is_runtime;
    visit_scope(statement.body);
    runtime_branch_depth_ -= is_runtime;
  }

  void visit_statement(const Statement& statement) {
    if (++time_ >= max_statement_visits) return report("too many statements to analyze", statement.location);
    const StatementKind kind = statement.kind;
    if (runtime_branch_depth_ > 0 && kind != StatementKind::increment && kind != StatementKind::call &&
        kind != StatementKind::branch && kind != StatementKind::block)
      report("an assignment, loop or return in a branch that depends on a parameter", statement.location);
    switch (kind) {
      case StatementKind::declaration:
        return visit_declaration(statement);
      case StatementKind::assignment:
        return visit_assignment(statement);
      case StatementKind::increment:
        return visit_increment(statement);
      case StatementKind::call:
        visit_expression(statement.expressions[0]);
        return;
      case StatementKind::range_loop:
      case StatementKind::element_loop:
      case StatementKind::while_loop:
        return visit_loop(statement);
      case StatementKind::branch:
        return visit_branch(statement);
      case StatementKind::block:
        return visit_scope(statement.body);
      case StatementKind::function_return:
        return visit_return(statement);
      case StatementKind::jump:
        if (block_ != Block::data) report("a " + statement.name + " statement", statement.location);
    }
  }

  const Syntax& syntax_;
  const CheckedData& data_;
  StanliSeries series_;
  std::multimap<std::string, const Function*> functions_;

  std::deque<Variable> variables_;
  std::size_t variable_count_ = 0;
  bool has_changed_ = false;
  std::optional<Hazard> hazard_;

  Block block_ = Block::data;
  std::size_t time_ = 0;
  std::vector<Variable*> scope_;
  std::set<std::size_t> loops_;  ///< The start times of the enclosing loops.
  std::vector<Frame> frames_;
  std::size_t scope_depth_ = 0;
  std::size_t runtime_branch_depth_ = 0;
  std::size_t callback_depth_ = 0;
  const Expression* unnormalized_term_ = nullptr;  ///< The one call that may drop its constants.
};

}  // namespace

std::optional<Hazard> find_hazard(const Syntax& syntax, const CheckedData& data, StanliSeries series) {
  if (series == StanliSeries::current) return std::nullopt;
  if (syntax.error) return Hazard{"syntax that Halfturn cannot analyze", *syntax.error};
  if (auto hazard = Analyzer(syntax, data, series).find_first()) return hazard;
  if (!data.unchecked) return std::nullopt;
  return Hazard{"an extent of " + data.unchecked->name + " that Halfturn cannot check against the data",
                data.unchecked->location};
}

}  // namespace halfturn::stan
