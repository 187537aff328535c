// Expands the operators of a formula into a list of terms, by R's rules.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formula/expression.hpp"

namespace halfturn {

/// The variables that a term multiplies, as ascending indices into Terms::variables.
using Term = std::vector<std::uint32_t>;

struct Terms {
  std::vector<Expression> variables;  ///< In order of first mention. The first is the response.
  std::vector<Term> terms;            ///< Main effects first, then interactions of two, and so on.
  std::vector<std::uint32_t> offsets;
  std::vector<Expression> groups;  ///< Such as 1 | g.
  bool intercept = true;
  bool response_dropped = false;  ///< Whether the response was also given as a term.
};

/// `dot` holds the columns that a dot stands for. Throws InputError.
Terms expand_terms(const Formula& formula, std::span<const std::string_view> dot);

/// A group term, (effects | factors), with each side expanded as a formula of its own.
struct GroupTerm {
  Terms effects;
  Terms factors;  ///< A term for each grouping: a/b has a and a:b.
  bool correlated = true;
};

/// Expands one of Terms::groups. Throws InputError.
GroupTerm expand_group(const Formula& formula, const Expression& group);

/// For each variable of each term, whether it is a factor that gets a column for every level. It otherwise
/// loses its first level, which earlier terms or the intercept account for.
std::vector<std::vector<bool>> find_full_codings(const Terms& terms, const std::vector<bool>& is_factor);

}  // namespace halfturn
