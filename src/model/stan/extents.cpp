// Knows the results of indexing, of the operators and of the most common functions.
#include "model/stan/extents.hpp"

#include <algorithm>
#include <set>

namespace halfturn::stan {
namespace {

using Kind = Expression::Kind;
using ExtentList = std::vector<Extent>;

Extent get_range_length(const Expression& range, Extent extent, const ConstantLookup& lookup) {
  const Expression& lower = range.operands[0];
  const Expression& upper = range.operands[1];
  const Extent first = lower.kind == Kind::omitted ? 1 : evaluate_integer(lower, lookup);
  const Extent last = upper.kind == Kind::omitted ? extent : evaluate_integer(upper, lookup);
  return first && last ? Extent(std::max<std::int64_t>(*last - *first + 1, 0)) : std::nullopt;
}

Extents infer_index(const Expression& index, std::span<const Extents> operands,
                    const ConstantLookup& lookup) {
  const Extents& container = operands[0];
  if (!container || container->size() + 1 < operands.size()) return std::nullopt;
  ExtentList result;
  for (std::size_t dimension = 0; dimension < container->size(); ++dimension) {
    const Extent extent = (*container)[dimension];
    const std::size_t operand = dimension + 1;
    if (operand >= operands.size()) {
      result.push_back(extent);
    } else if (index.operands[operand].kind == Kind::range) {
      result.push_back(get_range_length(index.operands[operand], extent, lookup));
    } else if (!operands[operand]) {
      return std::nullopt;
    } else if (!operands[operand]->empty()) {
      result.push_back(operands[operand]->front());
    }
  }
  return result;
}

Extents infer_operation(std::string_view name, std::span<const Extents> operands) {
  if (operands.size() == 3) return is_scalar(operands[1]) ? operands[1] : std::nullopt;
  const Extents& left = operands.front();
  const Extents& right = operands.back();
  if (!left || !right) return std::nullopt;
  if (name == "'") return ExtentList(left->rbegin(), left->rend());
  if (left->empty()) return right;
  if (right->empty() || (name != "*" && name != "/" && name != "\\")) return left;
  if (name != "*" || left->size() + right->size() < 3) return std::nullopt;
  ExtentList product(left->begin(), left->end() - 1);
  product.insert(product.end(), right->begin() + 1, right->end());
  return product;
}

Extents infer_call(const Expression& call, std::span<const Extents> arguments, const ConstantLookup& lookup) {
  static const std::set<std::string_view> reductions = {
      "cols", "distance", "dot_product", "dot_self", "log_determinant", "log_mix",          "log_sum_exp",
      "max",  "mean",     "min",         "norm1",    "norm2",           "num_elements",     "prod",
      "rows", "sd",       "size",        "sum",      "trace",           "squared_distance", "variance"};
  static const std::set<std::string_view> size_preserving = {
      "abs",   "cumulative_sum", "exp",       "inv",           "inv_logit",  "log",
      "log1p", "logit",          "reverse",   "softmax",       "sort_asc",   "sort_desc",
      "sqrt",  "square",         "to_vector", "to_row_vector", "to_array_1d"};
  const std::string_view name = call.text;
  if (is_probability_function(name)) return ExtentList();
  if (reductions.contains(name) && (name != "log_sum_exp" || arguments.size() == 1)) return ExtentList();
  const auto evaluate_argument = [&](std::size_t index) {
    return index < call.operands.size() ? evaluate_integer(call.operands[index], lookup) : std::nullopt;
  };
  if (name == "rep_vector" || name == "rep_row_vector" || name == "head" || name == "tail" ||
      name == "rep_array") {
    const bool is_flat =
        arguments.size() == 2 && arguments[0] && arguments[0]->size() == !name.starts_with("rep_");
    return is_flat ? Extents({evaluate_argument(1)}) : std::nullopt;
  }
  if (name == "rep_matrix" && arguments.size() == 3)
    return ExtentList{evaluate_argument(1), evaluate_argument(2)};
  if (name.starts_with("zeros_") || name.starts_with("ones_") || name.starts_with("linspaced_") ||
      name.starts_with("one_hot_") || name == "uniform_simplex")
    return ExtentList{evaluate_argument(0)};
  if (name == "identity_matrix" || name.starts_with("lkj_")) return ExtentList(2, evaluate_argument(0));
  if (size_preserving.contains(name) && arguments.size() == 1 && arguments[0] &&
      (arguments[0]->size() == 1 || !name.starts_with("to_")))
    return arguments[0];
  return std::ranges::all_of(arguments, is_scalar) ? Extents(ExtentList()) : std::nullopt;
}

}  // namespace

bool have_different_sizes(const Extents& first, const Extents& second) {
  return first && second && first->size() == second->size() &&
         !std::ranges::equal(*first, *second, [](Extent a, Extent b) { return !a || !b || a == b; });
}

bool is_probability_function(std::string_view name) {
  return std::ranges::any_of(
      std::initializer_list{"_lpdf", "_lpmf", "_lupdf", "_lupmf", "_cdf", "_lcdf", "_lccdf"},
      [&](const char* suffix) { return name.ends_with(suffix); });
}

Extents infer_extents(const Expression& expression, std::span<const Extents> operands,
                      const ConstantLookup& lookup) {
  switch (expression.kind) {
    case Kind::call:
      return infer_call(expression, operands, lookup);
    case Kind::operation:
      return infer_operation(expression.text, operands);
    case Kind::index:
      return infer_index(expression, operands, lookup);
    case Kind::literal: {
      Extents result = operands.empty() ? std::nullopt : operands[0];
      if (result) result->insert(result->begin(), std::ssize(operands));
      return result;
    }
    default:
      return ExtentList();
  }
}

}  // namespace halfturn::stan
