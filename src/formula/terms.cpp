// Expands the operators of a formula into a list of terms, by R's rules.
#include "formula/terms.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <list>
#include <map>
#include <unordered_map>
#include <utility>

namespace halfturn {
namespace {

using Kind = Expression::Kind;

constexpr std::size_t most_terms = 500'000;
/// Of variables written into terms, repeats included. It bounds the time that any formula can take.
constexpr std::size_t most_work = 5'000'000;
constexpr std::size_t most_group_terms = 100;

bool is_bar(const Expression& node) { return node.kind == Kind::chain && node.operands[1].tag[0] == '|'; }

/// Distinct terms in the order in which they were added.
class TermList {
 public:
  void add(Term term) {
    const auto [entry, added] = places_.try_emplace(std::move(term));
    if (added) entry->second = order_.insert(order_.end(), &entry->first);
  }

  bool remove(const Term& term) {
    const auto entry = places_.find(term);
    if (entry == places_.end()) return false;
    order_.erase(entry->second);
    places_.erase(entry);
    return true;
  }

  std::size_t size() const { return order_.size(); }

  std::vector<Term> terms() const {
    std::vector<Term> terms;
    terms.reserve(size());
    for (const Term* term : order_) terms.push_back(*term);
    return terms;
  }

 private:
  std::list<const Term*> order_;
  std::map<Term, std::list<const Term*>::iterator> places_;
};

class Expander {
 public:
  Expander(const Formula& formula, std::span<const std::string_view> dot) : formula_(formula), dot_(dot) {}

  Terms run(const Expression& side) && {
    variable(formula_.response);
    for (Term& term : expand(side, true)) {
      const auto is_offset = [&](std::uint32_t index) { return result_.variables[index].is_call("offset"); };
      const auto offset = std::ranges::find_if(term, is_offset);
      if (offset != term.end() && term.size() > 1) {
        fail(result_.variables[*offset], "an offset cannot be part of an interaction. Add it with +.");
      }
      if (term == Term{0}) {
        result_.response_dropped = true;
      } else if (offset != term.end()) {
        result_.offsets.push_back(*offset);
      } else {
        result_.terms.push_back(std::move(term));
      }
    }
    std::ranges::stable_sort(result_.terms, {}, &Term::size);
    return std::move(result_);
  }

 private:
  /// `adding` is false among terms that are being removed, where 0 and 1 swap their meanings.
  std::vector<Term> expand(const Expression& node, bool adding) {
    switch (node.kind) {
      case Kind::number:
        if (node.number != 0 && node.number != 1) {
          fail(node, "the only numbers that can be terms are 0 and 1. Put arithmetic inside I().");
        }
        result_.intercept = (node.number == 1) == adding;
        return {};
      case Kind::string:
      case Kind::logical:
        fail(node, "this is not a column. Put a column name in backticks, not in quotes.");
      case Kind::dot:
        return expand_dot(node);
      case Kind::parentheses:
        if (!is_bar(node.operands[0])) return expand(node.operands[0], adding);
        if (!adding) fail(node, "a group term cannot be removed. Leave it out instead.");
        if (result_.groups.size() == most_group_terms) fail(node, "the limit is 100 group terms. Use fewer.");
        result_.groups.push_back(node.operands[0]);
        return {};
      case Kind::prefix:
        if (node.text == "!") break;
        if (node.text == "+") return expand(node.operands[0], adding);
        expand(node.operands[0], !adding);
        return {};
      case Kind::chain:
        return expand_sum_or_product(node, adding);
      default:
        break;
    }
    return {{variable(node)}};
  }

  std::vector<Term> expand_dot(const Expression& node) {
    spend(node, 4 * dot_.size());
    std::vector<Term> terms;
    terms.reserve(dot_.size());
    for (const std::string_view name : dot_) {
      terms.push_back({variable({.kind = Kind::name, .text = std::string(name), .position = node.position})});
    }
    return terms;
  }

  std::vector<Term> expand_sum_or_product(const Expression& chain, bool adding) {
    const std::size_t before = result_.groups.size();
    std::vector<Term> terms = expand_chain(chain, adding);
    const std::string& tag = chain.operands[1].tag;
    if (tag != "+" && tag != "-" && result_.groups.size() > before) {
      fail(result_.groups[before], "a group term cannot be part of an interaction. Add it with +.");
    }
    return terms;
  }

  std::vector<Term> expand_chain(const Expression& chain, bool adding) {
    const std::string& first = chain.operands[1].tag;
    if (first == "^") return expand_power(chain, adding);
    if (is_bar(chain)) fail(chain, "a group term needs parentheses of its own, as in y ~ x + (1 | g).");
    if (first == "%%" || first == "%/%" || first.find_first_of("&=<>") != std::string::npos) {
      return {{variable(chain)}};
    }
    TermList list;
    for (const Expression& operand : chain.operands) {
      const std::string& tag = operand.tag;
      std::vector<Term> right = expand(operand, adding != (tag == "-"));
      if (tag.empty() || tag == "+") {
        add(list, std::move(right), operand);
      } else if (tag == "-") {
        for (const Term& term : right) list.remove(term);
      } else {
        combine(list, operand, right);
      }
    }
    return list.terms();
  }

  void combine(TermList& list, const Expression& operand, const std::vector<Term>& right) {
    const std::vector<Term> left = list.terms();
    spend(operand, left.size());
    if (operand.tag == "*") {
      add(list, right, operand);
      add_products(list, left, right, operand);
    } else if (operand.tag == "/") {
      add_products(list, {all_variables(left)}, right, operand);
    } else if (operand.tag == ":" || operand.tag == "%in%") {
      list = {};
      add_products(list, left, operand.tag == ":" ? right : std::vector<Term>(1, all_variables(right)),
                   operand);
    } else {
      fail(operand, "arithmetic belongs inside I().");
    }
  }

  std::vector<Term> expand_power(const Expression& chain, bool adding) {
    const Expression& exponent = chain.operands[1];
    if (exponent.kind != Kind::number || exponent.number < 1 ||
        exponent.number != std::floor(exponent.number)) {
      fail(exponent, "^ takes the highest order of interaction, such as 2. For a power, write I(x^0.5).");
    }
    const std::vector<Term> base = expand(chain.operands[0], adding);
    std::vector<Term> terms = base;
    for (std::size_t order = 1; order < exponent.number; ++order) {
      TermList list;
      add_products(list, base, terms, chain);
      std::vector<Term> next = list.terms();
      if (next == terms) break;
      terms = std::move(next);
    }
    return terms;
  }

  static Term all_variables(const std::vector<Term>& terms) {
    Term all;
    for (const Term& term : terms) all.insert(all.end(), term.begin(), term.end());
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
  }

  void add(TermList& list, std::vector<Term> terms, const Expression& cause) {
    for (Term& term : terms) add(list, std::move(term), cause);
  }

  void add(TermList& list, Term term, const Expression& cause) {
    spend(cause, term.size());
    list.add(std::move(term));
    if (list.size() > most_terms) fail_too_large(cause);
  }

  void add_products(TermList& list, const std::vector<Term>& left, const std::vector<Term>& right,
                    const Expression& cause) {
    spend(cause, left.size() * right.size());
    for (const Term& first : left) {
      for (const Term& second : right) {
        Term product;
        product.reserve(first.size() + second.size());
        std::ranges::set_union(first, second, std::back_inserter(product));
        add(list, std::move(product), cause);
      }
    }
  }

  std::uint32_t variable(const Expression& node) {
    const auto [entry, added] = indices_.try_emplace(label_of(node), result_.variables.size());
    if (added) result_.variables.push_back(node);
    return entry->second;
  }

  void spend(const Expression& cause, std::size_t work) {
    work_ += work;
    if (work_ > most_work) fail_too_large(cause);
  }

  [[noreturn]] void fail_too_large(const Expression& cause) const {
    fail(cause,
         "this expands to too many terms (the limit is 500,000, and lower for high orders). Ask for "
         "fewer interactions.");
  }

  [[noreturn]] void fail(const Expression& node, std::string_view problem) const {
    fail_at(formula_.text, node.position, problem);
  }

  const Formula& formula_;
  std::span<const std::string_view> dot_;
  std::unordered_map<std::string, std::uint32_t> indices_;
  std::size_t work_ = 0;
  Terms result_;
};

}  // namespace

Terms expand_terms(const Formula& formula, std::span<const std::string_view> dot) {
  return Expander(formula, dot).run(formula.predictors);
}

GroupTerm expand_group(const Formula& formula, const Expression& group) {
  const auto require = [&](bool condition, const Expression& node, std::string_view problem) {
    if (!condition) fail_at(formula.text, node.position, problem);
  };
  require(group.operands.size() == 2, group.operands.back(), "a group term has one bar, as in (1 + x | g).");
  const auto expand = [&](const Expression& side) {
    require(!side.has_dot(), side, "a dot cannot be part of a group term. Name the columns.");
    Terms terms = Expander(formula, {}).run(side);
    require(terms.groups.empty(), side, "group terms cannot be put inside each other. Write (1 | a/b).");
    require(terms.offsets.empty(), side, "an offset cannot be part of a group term. Add it with +.");
    require(std::ranges::none_of(terms.terms, [](const Term& term) { return term[0] == 0; }) &&
                !terms.response_dropped,
            side, "the response cannot be part of a group term. Remove it.");
    return terms;
  };
  GroupTerm term{expand(group.operands[0]), expand(group.operands[1]), group.operands[1].tag == "|"};
  require(term.effects.intercept || !term.effects.terms.empty(), group,
          "nothing varies in this group term. Write 1 or a column before the bar.");
  require(!term.factors.terms.empty(), group.operands[1], "the column that names the groups belongs here.");
  return term;
}

std::vector<std::vector<bool>> find_full_codings(const Terms& terms, const std::vector<bool>& is_factor) {
  // For each variable, the earlier terms that have it.
  std::vector<std::vector<const Term*>> earlier(terms.variables.size());
  const auto within_earlier = [&](const Term& margin) {
    if (margin.empty()) return true;
    const auto rarest =
        std::ranges::min(margin, {}, [&](std::uint32_t index) { return earlier[index].size(); });
    return std::ranges::any_of(earlier[rarest],
                               [&](const Term* term) { return std::ranges::includes(*term, margin); });
  };

  std::vector<std::vector<bool>> full;
  full.reserve(terms.terms.size());
  bool constant_spanned = terms.intercept;
  for (const Term& term : terms.terms) {
    full.emplace_back(term.size());
    for (std::size_t place = 0; place < term.size(); ++place) {
      if (!is_factor[term[place]]) continue;
      Term margin = term;
      margin.erase(margin.begin() + place);
      full.back()[place] = !std::exchange(constant_spanned, true) || !within_earlier(margin);
    }
    for (const std::uint32_t index : term) earlier[index].push_back(&term);
  }
  return full;
}

}  // namespace halfturn
