// Applies a formula to a table: to fit it, or again as a fit recorded it.
#include "design/build.hpp"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

#include "base/batches.hpp"
#include "base/collective.hpp"
#include "base/text.hpp"
#include "design/apply.hpp"
#include "design/coding.hpp"
#include "design/columns.hpp"
#include "design/functions.hpp"
#include "design/groupings.hpp"
#include "design/labels.hpp"
#include "design/total_row.hpp"
#include "halfturn/error.hpp"
#include "table/origin.hpp"

namespace halfturn {
namespace {

/// The columns that are neither in the response nor the weights.
std::vector<std::string> dot_columns(const Formula& formula, const Table& table,
                                     const DesignOptions& options) {
  std::vector<std::string> names;
  if (!formula.predictors.has_dot()) return names;
  std::unordered_set<std::string_view> taken{options.weights};
  formula.response.for_each_name([&](const Expression& name) { taken.insert(name.text); });
  for (const TableColumn& column : table.columns) {
    if (!taken.contains(column.name)) names.push_back(column.name);
  }
  return names;
}

/// Which parts of a formula are wanted, beside its predictors and offsets.
struct CodedParts {
  bool response = true;  ///< With the weights.
  bool groups = true;
};

/// A formula's terms, and the variables that they need.
class Plan {
 public:
  Plan(const Coding& coding, const CodedParts& parts) : formula_(parse_formula(coding.formula)) {
    Terms terms = expand_terms(formula_, std::vector<std::string_view>(coding.dot.begin(), coding.dot.end()));
    terms.intercept = terms.intercept || coding.options.cutpoints;
    for (const Expression& group : terms.groups) {
      GroupTerm term = expand_group(formula_, group);
      if (parts.groups)
        groups_.push_back({{std::move(term.effects)}, {std::move(term.factors)}, term.correlated});
    }
    fixed_.terms = std::move(terms);
    assign_roles(coding.options, parts.response);
  }

  const Formula& formula() const { return formula_; }
  Side& fixed() { return fixed_; }
  std::span<GroupSides> groups() { return groups_; }

  /// Calls visit(side, index) for each variable that the formula mentions.
  template <class Visit>
  void for_each_variable(const Visit& visit) {
    for (std::size_t index = 0; index < fixed_.roles.size(); ++index) visit(fixed_, index);
    for (GroupSides& group : groups_) {
      for (Side* side : {&group.effects, &group.factors}) {
        for (std::size_t index = 1; index < side->roles.size(); ++index) visit(*side, index);
      }
    }
  }

 private:
  static void assign_role(Side& side, Role role) {
    side.roles.resize(side.terms.variables.size());
    side.variables.resize(side.roles.size());
    for (const Term& term : side.terms.terms) {
      for (const std::uint32_t index : term) side.roles[index] = role;
    }
  }

  void assign_roles(const DesignOptions& options, bool with_response) {
    std::vector<Expression>& variables = fixed_.terms.variables;
    const bool weighted = with_response && !options.weights.empty();
    if (weighted) variables.push_back({.kind = Expression::Kind::name, .text = options.weights});
    assign_role(fixed_, Role::predictor);
    for (const std::uint32_t index : fixed_.terms.offsets) fixed_.roles[index] = Role::offset;
    if (fixed_.roles[0]) {
      throw InputError("The response " + quote(label_of(variables[0])) +
                       " is also part of an interaction. Remove it from the right of the ~.");
    }
    if (with_response) fixed_.roles[0] = options.categories ? Role::categories : Role::response;
    if (weighted) fixed_.roles.back() = Role::weights;
    for (GroupSides& group : groups_) {
      assign_role(group.effects, Role::predictor);
      assign_role(group.factors, Role::grouping);
    }
  }

  Formula formula_;
  Side fixed_;
  std::vector<GroupSides> groups_;
};

/// In a fit, a column that is only removed has to exist, so that a misspelling cannot leave it in the model.
void announce_uses(Plan& plan, Frame& frame, bool fitting) {
  plan.for_each_variable([&](const Side& side, std::size_t index) {
    const Expression& variable = side.terms.variables[index];
    variable.for_each_name([&](const Expression& name) {
      if (&name != &variable && is_constant_name(name.text) && !frame.has(name.text)) return;
      if (side.roles[index]) {
        frame.use(name.text);
      } else if (fitting && !frame.has(name.text) &&
                 std::ranges::count(frame.table().skipped, name.text) == 0) {
        frame.find(name.text);
      }
    });
  });
}

/// A lower bound on the numbers that the terms store in a row, known before any variable is computed.
double least_stored(const Terms& terms, const Evaluation& evaluation) {
  double stored = 0;
  for (const Term& term : terms.terms) {
    double product = 1;
    for (const std::uint32_t index : term) product *= least_columns(evaluation, terms.variables[index]);
    stored += product;
  }
  return stored;
}

void check_least_size(Plan& plan, Frame& frame) {
  Constants none;
  const Evaluation evaluation(plan.formula(), frame, none);
  double stored = least_stored(plan.fixed().terms, evaluation);
  for (const GroupSides& group : plan.groups())
    stored += group.factors.terms.terms.size() * least_stored(group.effects.terms, evaluation);
  check_stored_numbers(stored, frame.rows());
}

/// In a fit, adds what the variables learn from the data to the coding.
void make_variables(Plan& plan, Frame& frame, Coding& coding, bool fitting, Executor& executor) {
  std::vector<std::pair<Side*, std::size_t>> used;
  plan.for_each_variable([&](Side& side, std::size_t index) {
    if (side.roles[index]) used.emplace_back(&side, index);
  });
  for_each_in_batches(in_step(frame.team(), executor), used.size(), frame.all_rows(), [&](std::size_t place) {
    const auto [side, index] = used[place];
    side->variables[index] = make_variable(plan.formula(), side->terms.variables[index], *side->roles[index],
                                           frame, coding, fitting);
  });
  if (!fitting) return;
  for (const auto& [side, index] : used) {
    Variable& variable = side->variables[index];
    if (variable.is_factor() && side->roles[index] != Role::grouping)
      coding.levels[variable.label] = variable.levels;
    coding.constants.numbers.merge(variable.constants.numbers);
    coding.constants.levels.merge(variable.constants.levels);
  }
}

Response take_response(Variable& variable) {
  Response response{.label = variable.label};
  if (variable.is_factor()) {
    response.values.assign(variable.codes.begin(), variable.codes.end());
    response.levels = std::move(variable.levels);
    variable.codes = std::vector<std::int32_t>();
  } else {
    response.values = std::move(variable.columns[0]);
    if (variable.columns.size() > 1) response.failures = std::move(variable.columns[1]);
  }
  return response;
}

std::vector<double> take_offset(const Terms& terms, std::vector<Variable>& variables) {
  std::vector<double> total;
  for (const std::uint32_t index : terms.offsets) {
    std::vector<double>& values = variables[index].columns[0];
    total = total.empty() ? std::move(values) : elementwise(std::move(total), values, std::plus());
  }
  return total;
}

std::vector<std::string> distinct(std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

std::vector<std::string> used_columns(Plan& plan) {
  std::vector<std::string> names;
  plan.for_each_variable([&](const Side& side, std::size_t index) {
    if (!side.roles[index]) return;
    side.terms.variables[index].for_each_name([&](const Expression& name) { names.push_back(name.text); });
  });
  return distinct(std::move(names));
}

/// The numbers of an ordinal response are values, so 1 and 1.00 are one category.
std::vector<std::string> find_label_columns(Plan& plan, const DesignOptions& options) {
  std::vector<std::string> names;
  plan.for_each_variable([&](const Side& side, std::size_t index) {
    const std::optional<Role> role = side.roles[index];
    const bool is_factor = role == Role::grouping || (role == Role::categories && !options.cutpoints);
    if (role) collect_label_columns(side.terms.variables[index], is_factor, names);
  });
  return distinct(std::move(names));
}

/// In a formula, x^2 crosses x with itself, which is seldom what its author means.
void note_powers(const Expression& terms, std::vector<Message>& notes) {
  if (terms.kind == Expression::Kind::call) return;
  if (terms.kind == Expression::Kind::chain && terms.operands[1].tag == "^") {
    const Expression::Kind base = terms.operands[0].kind;
    if (base == Expression::Kind::name || base == Expression::Kind::call) {
      notes.emplace_back("formula_power", "As in R, " + quote(label_of(terms)) + " means " +
                                              quote(label_of(terms.operands[0])) + ". For the power, write " +
                                              quote("I(" + label_of(terms) + ")") + ".");
    }
  }
  for (const Expression& operand : terms.operands) note_powers(operand, notes);
}

Design make_design(Coding coding, Table table, const CodedParts& parts, bool fitting, Team& team,
                   Executor& executor) {
  Plan plan(coding, parts);
  auto& [terms, roles, variables] = plan.fixed();
  const std::vector<std::string> columns = used_columns(plan);
  if (fitting) {
    fit_labels(table, columns, find_label_columns(plan, coding.options), coding, team);
  } else {
    apply_labels(table, coding);
  }
  Frame frame(std::move(table), team);
  announce_uses(plan, frame, fitting);

  Design design{.intercept = terms.intercept && !coding.options.cutpoints, .notes = frame.table().notes};
  if (std::string note = frame.select_rows(executor); !note.empty())
    design.notes.emplace_back("dropped_rows", std::move(note));
  if (fitting && terms.response_dropped)
    design.notes.emplace_back("response_in_predictors", "Left the response out of the predictors.");
  if (fitting) note_powers(plan.formula().predictors, design.notes);
  check_least_size(plan, frame);
  if (fitting && coding.options.revision > 1 && !frame.table().source.options.keep_totals)
    check_total_row(frame, columns);
  design.rows = frame.rows();
  design.team = &team;
  design.team_rows = frame.team_rows();
  design.rows_before = frame.rows_before();
  design.source_rows = frame.kept();
  if (fitting) coding.table = record_origin(frame.table(), columns, team, executor);

  make_variables(plan, frame, coding, fitting, executor);
  if (parts.response) design.response = take_response(variables[0]);
  design.offset = take_offset(terms, variables);
  if (roles.back() == Role::weights) design.weights = std::move(variables.back().columns[0]);
  add_columns(terms, variables, design, executor);
  add_groupings(plan.groups(), design, executor);
  for (Grouping& grouping : design.groupings) {
    fitting ? record_levels(grouping, coding) : use_recorded_levels(grouping, plan.groups(), coding);
  }
  design.coding_json = coding.to_json();
  return design;
}

}  // namespace

std::vector<std::string> needed_columns(std::string_view formula, const DesignOptions& options) {
  Plan plan({.formula = std::string(formula), .options = options}, {});
  std::vector<std::string> names;
  if (plan.formula().predictors.has_dot()) return names;
  plan.for_each_variable([&](const Side& side, std::size_t index) {
    side.terms.variables[index].for_each_name([&](const Expression& name) { names.push_back(name.text); });
  });
  return distinct(std::move(names));
}

std::vector<std::string> get_label_columns(std::string_view formula, const DesignOptions& options) {
  Plan plan({.formula = std::string(formula), .options = options}, {});
  return find_label_columns(plan, options);
}

std::vector<std::string> get_coded_label_columns(std::string_view coding_json) {
  std::vector<std::string> names;
  const Coding coding = Coding::from_json(coding_json);
  names.reserve(coding.labels.size());
  for (const auto& [name, mode] : coding.labels) names.push_back(name);
  return names;
}

Design build_design(std::string_view formula, Table table, const DesignOptions& options, Executor& executor,
                    Team& team) {
  Coding coding{std::string(formula), dot_columns(parse_formula(formula), table, options), options};
  return make_design(std::move(coding), std::move(table), {}, true, team, executor);
}

std::vector<std::string> coded_columns(std::string_view coding_json, bool with_response, bool with_groups) {
  Plan plan(Coding::from_json(coding_json), {with_response, with_groups});
  return used_columns(plan);
}

Design apply_coding(std::string_view coding_json, Table table, bool with_response, Executor& executor,
                    bool with_groups) {
  return make_design(Coding::from_json(coding_json), std::move(table), {with_response, with_groups}, false,
                     team_of_one(), executor);
}

}  // namespace halfturn
