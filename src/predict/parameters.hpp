// A fit's draws turned so that each parameter's lie together, ready for vector arithmetic.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/aligned.hpp"
#include "halfturn/draws.hpp"

namespace halfturn::prediction {

class ParameterDraws {
 public:
  /// Keeps at most `most` evenly spaced draws; 0 keeps all. Throws InputError if there are none.
  ParameterDraws(const Draws& draws, std::size_t most, Executor& executor);

  std::size_t count() const { return count_; }
  /// From one column to the next. The last draw is repeated to fill it.
  std::size_t stride() const { return stride_; }

  /// These throw InputError if a column is not there.
  const double* column(const std::string& name) const;
  /// The columns NAME.1 to NAME.size, which lie one after another. Null if the size is 0.
  const double* variable(std::string_view name, std::size_t size) const;

 private:
  std::size_t count_;
  std::size_t stride_;
  std::unordered_map<std::string, std::size_t> places_;
  AlignedVector<double> values_;
};

}  // namespace halfturn::prediction
