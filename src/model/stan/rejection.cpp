// The phrases here are those of Stan Math's checks, which stanli repeats.
#include "model/stan/rejection.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "model/stan/adapter.hpp"

namespace halfturn::stan {
namespace {

bool contains_any(std::string_view message, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return message.find(phrase) != message.npos; });
}

std::string_view remove_bridgestan_prefix(std::string_view message) {
  constexpr std::string_view prefix = "Exception: ";
  const std::size_t start = message.rfind(prefix);
  return start == message.npos ? message : message.substr(start + prefix.size());
}

bool is_size_error(std::string_view message) {
  return contains_any(message, {"must match in size", "must be the same size", "must have a non-zero size",
                                "must have a positive size", "accessing element out of range",
                                "has dimension = ", "Expecting a square matrix", "dimension size"});
}

bool is_domain_error(std::string_view message) {
  // Boost.Math's special functions.
  if (message.starts_with("Error in function")) return !contains_any(message, {"verflow"});
  return !is_size_error(message) && contains_any(message, {", but must ",
                                                           ", but should ",
                                                           "is not a valid",
                                                           "not positive",
                                                           "negative definite",
                                                           "is not symmetric",
                                                           "is not lower triangular",
                                                           "is not a sum-to-zero",
                                                           "LDLT",
                                                           "Failed to integrate",
                                                           "failed with error flag",
                                                           "converg",
                                                           "exceeded",
                                                           "error estimate of integral",
                                                           "Integration endpoints",
                                                           "is nan",
                                                           "divisor is",
                                                           "denominator is",
                                                           "by zero",
                                                           "negative integer",
                                                           "factor_cov_matrix failed",
                                                           "setup function failed",
                                                           "norm of the algebraic function"});
}

/// The arguments of a `reject`: the text of each string, and none for each other expression.
using RejectPattern = std::vector<std::optional<std::string>>;

bool matches_pattern(std::span<const std::optional<std::string>> pattern, std::string_view message) {
  if (pattern.empty()) return message.empty();
  if (const auto& text = pattern[0])
    return message.starts_with(*text) && matches_pattern(pattern.subspan(1), message.substr(text->size()));
  const auto rest = std::ranges::find_if(pattern, [](const auto& part) { return part.has_value(); });
  const std::size_t max_length =
      std::min(message.find_first_not_of("0123456789.e+-,[]() \nnaif"), message.size());
  for (std::size_t length = max_length; length > 0; --length) {
    if (matches_pattern({rest, pattern.end()}, message.substr(length))) return true;
  }
  return false;
}

}  // namespace

IsRejection classify_by_program(const Syntax& syntax) {
  std::vector<RejectPattern> rejects;
  std::vector<RejectPattern> fatal_errors;
  visit_statements(syntax, [&](const Statement& statement) {
    if (statement.kind != Statement::Kind::call) return;
    const Expression& call = statement.expressions[0];
    if (call.text != "reject" && call.text != "fatal_error") return;
    RejectPattern& pattern = (call.text == "reject" ? rejects : fatal_errors).emplace_back();
    for (const Expression& argument : call.operands)
      pattern.push_back(argument.kind == Expression::Kind::string ? std::optional(argument.text)
                                                                  : std::nullopt);
  });
  return [rejects, fatal_errors](int /*code*/, std::string_view message) {
    const auto matches = [&](const RejectPattern& pattern) { return matches_pattern(pattern, message); };
    return std::ranges::any_of(rejects, matches) ||
           (std::ranges::none_of(fatal_errors, matches) && is_domain_error(message));
  };
}

IsRejection classify_by_library(const SharedLibrary& library) {
  if (library.has(compiled_engine_symbol))
    return [](int code, std::string_view /*message*/) { return code == -1; };
  return [](int /*code*/, std::string_view message) { return !is_size_error(message); };
}

bool is_from_a_function(std::string_view message) {
  message = remove_bridgestan_prefix(message);
  return message.substr(0, message.find(' ')).ends_with(':');
}

}  // namespace halfturn::stan
