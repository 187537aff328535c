// Reads the shapes of JSON values, and evaluates integer expressions over them.
#include "model/stan/constants.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <span>

#include "base/text.hpp"

namespace halfturn::stan {
namespace {

using Integer = std::int64_t;
using Kind = Expression::Kind;

constexpr std::string_view separators = "[], \t\r\n";

struct IntegerArray {
  Shape shape;
  std::vector<Integer> elements;
};

std::optional<IntegerArray> parse_integers(const Constant& constant) {
  if (constant.integer) return IntegerArray{{}, {*constant.integer}};
  IntegerArray array{constant.shape};
  const std::string_view text = constant.json;
  for (std::size_t end = 0, start = 0; (start = text.find_first_not_of(separators, end)) != text.npos;) {
    end = text.find_first_of(separators, start);
    const auto element = to_number<std::int32_t>(text.substr(start, end - start));
    if (!element) return std::nullopt;
    array.elements.push_back(*element);
  }
  return array;
}

std::optional<Integer> apply_operator(std::string_view name, Integer a, Integer b) {
  if (name == "/" || name == "%/%") return b == 0 ? std::nullopt : std::optional(a / b);
  if (name == "%") return b == 0 ? std::nullopt : std::optional(a % b);
  const std::map<std::string_view, Integer> results = {{"+", a + b},
                                                       {"-", a - b},
                                                       {"*", a * b},
                                                       {"<", a < b},
                                                       {"<=", a <= b},
                                                       {">", a > b},
                                                       {">=", a >= b},
                                                       {"==", a == b},
                                                       {"!=", a != b},
                                                       {"&&", a != 0 && b != 0},
                                                       {"||", a != 0 || b != 0}};
  const auto found = results.find(name);
  return found == results.end() ? std::nullopt : std::optional(found->second);
}

class IntegerEvaluator {
 public:
  explicit IntegerEvaluator(const ConstantLookup& lookup) : lookup_(lookup) {}

  /// A result outside Stan's 32 bits is unknown, so no product of two results overflows.
  std::optional<Integer> evaluate(const Expression& expression) const {
    const std::optional<Integer> value = evaluate_unchecked(expression);
    return value && std::abs(*value) <= std::numeric_limits<std::int32_t>::max() ? value : std::nullopt;
  }

 private:
  std::optional<Integer> evaluate_unchecked(const Expression& expression) const {
    if (expression.kind == Kind::integer) return to_number<Integer>(expression.text);
    if (expression.kind == Kind::operation) return evaluate_operation(expression.text, expression.operands);
    if (expression.kind == Kind::call) return evaluate_call(expression.text, expression.operands);
    if (expression.kind == Kind::variable) {
      const Constant* constant = lookup_(expression.text);
      return constant ? constant->integer : std::nullopt;
    }
    const auto array = expression.kind == Kind::index ? evaluate_array(expression) : std::nullopt;
    return array && array->shape.empty() ? std::optional(array->elements[0]) : std::nullopt;
  }

  std::optional<Integer> evaluate_operation(std::string_view name,
                                            std::span<const Expression> operands) const {
    const std::optional<Integer> first = evaluate(operands[0]);
    if (!first) return std::nullopt;
    if (operands.size() == 3) return evaluate(operands[*first != 0 ? 1 : 2]);
    if (operands.size() == 1) return apply_operator(name == "!" ? "==" : name, 0, *first);
    const std::optional<Integer> second = evaluate(operands[1]);
    return second ? apply_operator(name, *first, *second) : std::nullopt;
  }

  std::optional<Integer> evaluate_call(std::string_view name, std::span<const Expression> arguments) const {
    if (arguments.size() == 2) {
      const std::optional<Integer> a = evaluate(arguments[0]);
      const std::optional<Integer> b = evaluate(arguments[1]);
      if (!a || !b) return std::nullopt;
      if (name == "choose" && *b == 2) return *a * (*a - 1) / 2;
      if (name == "min") return std::min(*a, *b);
      return name == "max" ? std::optional(std::max(*a, *b)) : std::nullopt;
    }
    if (arguments.size() != 1) return std::nullopt;
    // Stan's size() of a matrix counts all elements, and a shape does not tell a matrix from an array.
    if (const Constant* constant =
            arguments[0].kind == Kind::variable ? lookup_(arguments[0].text) : nullptr) {
      const Shape& shape = constant->shape;
      if (name == "num_elements" || (name == "size" && shape.size() == 1))
        return std::accumulate(shape.begin(), shape.end(), Integer{1}, std::multiplies());
      if ((name == "rows" || name == "cols") && shape.size() == 2) return shape[name == "rows" ? 0 : 1];
    }
    if (name != "sum" && name != "min" && name != "max" && name != "abs") return std::nullopt;
    const std::optional<IntegerArray> array = evaluate_array(arguments[0]);
    if (!array) return std::nullopt;
    const std::vector<Integer>& elements = array->elements;
    if (name == "sum") return std::accumulate(elements.begin(), elements.end(), Integer{0});
    if (elements.empty()) return std::nullopt;
    if (name == "abs") return array->shape.empty() ? std::optional(std::abs(elements[0])) : std::nullopt;
    return name == "min" ? std::ranges::min(elements) : std::ranges::max(elements);
  }

  std::optional<IntegerArray> evaluate_array(const Expression& expression) const {
    if (expression.kind == Kind::variable) {
      const Constant* constant = lookup_(expression.text);
      return constant ? parse_integers(*constant) : std::nullopt;
    }
    if (expression.kind != Kind::index) {
      const std::optional<Integer> value = evaluate(expression);
      return value ? std::optional(IntegerArray{{}, {*value}}) : std::nullopt;
    }
    std::optional<IntegerArray> array = evaluate_array(expression.operands[0]);
    for (const Expression& index : std::span(expression.operands).subspan(1)) {
      const bool is_inner_range = index.kind == Kind::range && &index != &expression.operands.back();
      if (!array || is_inner_range || !select_rows(*array, index)) return std::nullopt;
    }
    return array;
  }

  /// Applies an index to the outermost dimension, and returns whether it could.
  bool select_rows(IntegerArray& array, const Expression& index) const {
    if (array.shape.empty() || array.elements.empty()) return false;
    const Integer extent = array.shape[0];
    const auto evaluate_bound = [&](std::size_t side, Integer fallback) {
      const Expression& bound = index.kind == Kind::range ? index.operands[side] : index;
      return bound.kind == Kind::omitted ? fallback : evaluate(bound);
    };
    const std::optional<Integer> first = evaluate_bound(0, 1);
    const std::optional<Integer> last = evaluate_bound(1, extent);
    if (!first || !last || *first < 1 || *last > extent || *last < *first - 1) return false;
    const Integer stride = std::ssize(array.elements) / extent;
    array.elements.resize(*last * stride);
    array.elements.erase(array.elements.begin(), array.elements.begin() + (*first - 1) * stride);
    array.shape[0] = *last - *first + 1;
    if (index.kind != Kind::range) array.shape.erase(array.shape.begin());
    return true;
  }

  const ConstantLookup& lookup_;
};

}  // namespace

std::optional<Constant> read_constant(std::string_view json) {
  if (json.find('{') != std::string_view::npos) return std::nullopt;
  if (!json.starts_with('[')) return Constant{{}, json, to_number<Integer>(json)};
  constexpr Integer unknown = -1;
  Shape shape;
  Shape counts;  // The elements so far of each open array.
  std::optional<std::size_t> leaf_depth;
  bool is_in_leaf = false;
  for (const char character : json) {
    const bool was_in_leaf = is_in_leaf;
    is_in_leaf = character > ' ' && character != '[' && character != ']' && character != ',';
    if (character == '[') {
      if (!counts.empty()) ++counts.back();
      counts.push_back(0);
      shape.resize(std::max(shape.size(), counts.size()), unknown);
    } else if (counts.empty()) {
      return std::nullopt;
    } else if (character == ']') {
      Integer& extent = shape[counts.size() - 1];
      if (extent != unknown && extent != counts.back()) return std::nullopt;
      extent = counts.back();
      counts.pop_back();
    } else if (is_in_leaf && !was_in_leaf) {
      if (leaf_depth.value_or(counts.size()) != counts.size()) return std::nullopt;
      leaf_depth = counts.size();
      ++counts.back();
    }
  }
  if (leaf_depth.value_or(shape.size()) != shape.size()) return std::nullopt;
  return Constant{shape, json};
}

std::optional<Integer> evaluate_integer(const Expression& expression, const ConstantLookup& lookup) {
  return IntegerEvaluator(lookup).evaluate(expression);
}

}  // namespace halfturn::stan
