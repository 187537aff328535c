// Checks a program's data against its declarations. stanli 0.24 compares only sizes, so it would scramble a
// transposed matrix, and a compiled program would report bad data only after its compilation.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/stan/constants.hpp"
#include "model/stan/syntax.hpp"

namespace halfturn::stan {

struct CheckedData {
  /// Has the declared variables only. It has [] for an omitted one of size 0, and a single number has the
  /// declared nesting.
  std::string json;
  std::map<std::string, Constant> constants;  ///< These refer to the text that was checked.
  /// The first declaration with an extent that could not be evaluated, which is left for the engine to check.
  const Statement* unchecked = nullptr;
};

/// `data` is in standard JSON. Throws InputError, naming the variable.
CheckedData check_data(const Source& source, const Syntax& syntax, std::string_view data);

}  // namespace halfturn::stan
