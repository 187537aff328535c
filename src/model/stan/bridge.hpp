// One model behind BridgeStan's C interface.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "halfturn/model.hpp"
#include "model/shared_library.hpp"
#include "model/stan/rejection.hpp"

namespace halfturn::stan {

/// The model's message if it rejected a point.
using Failure = std::optional<std::string>;

/// The last of a program's blocks whose variables are wanted.
enum class Through { parameters, transformed_parameters, generated_quantities };

class Bridge {
 public:
  /// Throws InputError with the library's own message.
  Bridge(SharedLibrary library, const std::string& data, std::uint64_t seed, IsRejection is_rejection);

  const SharedLibrary& get_library() const { return library_; }
  std::size_t dimension() const;
  std::vector<Column> columns(Through blocks) const;
  std::vector<Column> unconstrained_columns() const;
  /// Whether several threads may make the calls below at once.
  bool concurrent() const;

  // These two throw SamplingError for an error that is not a rejection.
  Failure gradient(std::span<const double> x, double& log_density, std::span<double> gradient) const;
  /// Generated quantities need a `generator`, from Generator::seed().
  Failure constrain(std::span<const double> x, Through blocks, std::span<double> values,
                    void* generator = nullptr) const;

  Failure unconstrain(std::span<const double> values, std::span<double> x) const;

 private:
  using Handle = std::unique_ptr<void, void (*)(void*)>;

  std::string take(char* message) const;
  Failure check_result(int code, char* message) const;

  SharedLibrary library_;
  void (*free_message_)(char*);
  int (*gradient_)(const void*, bool, bool, const double*, double*, double*, char**);
  int (*constrain_)(const void*, bool, bool, const double*, double*, void*, char**);
  IsRejection is_rejection_;
  Handle model_;
};

}  // namespace halfturn::stan
