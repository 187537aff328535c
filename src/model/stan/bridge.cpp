// Makes BridgeStan's calls, and frees what they return.
#include "model/stan/bridge.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "halfturn/error.hpp"
#include "model/stan/generator.hpp"

namespace halfturn::stan {
namespace {

template <class Function>
void look_up(const SharedLibrary& library, const char* symbol, Function*& function) {
  function = library.function<Function>(symbol);
}

std::vector<Column> split_names(std::string_view names) {
  std::vector<Column> columns;
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(','));
    columns.push_back({std::string(name)});
    names.remove_prefix(std::min(name.size() + 1, names.size()));
  }
  return columns;
}

}  // namespace

Bridge::Bridge(SharedLibrary library, const std::string& data, std::uint64_t seed, IsRejection is_rejection)
    : library_(std::move(library)),
      is_rejection_(std::move(is_rejection)),
      model_(nullptr, library_.function<void(void*)>("bs_model_destruct")) {
  look_up(library_, "bs_free_error_msg", free_message_);
  look_up(library_, "bs_log_density_gradient", gradient_);
  look_up(library_, "bs_param_constrain", constrain_);
  char* message = nullptr;
  const auto construct = library_.function<void*(const char*, unsigned, char**)>("bs_model_construct");
  model_.reset(construct(data.c_str(), narrow_seed(seed), &message));
  if (!model_) throw InputError(take(message));
}

std::size_t Bridge::dimension() const {
  return library_.function<int(const void*)>("bs_param_unc_num")(model_.get());
}

std::vector<Column> Bridge::columns(Through blocks) const {
  const auto names = library_.function<const char*(const void*, bool, bool)>("bs_param_names");
  return split_names(
      names(model_.get(), blocks != Through::parameters, blocks == Through::generated_quantities));
}

std::vector<Column> Bridge::unconstrained_columns() const {
  return split_names(library_.function<const char*(const void*)>("bs_param_unc_names")(model_.get()));
}

bool Bridge::concurrent() const {
  const std::string_view info = library_.function<const char*(const void*)>("bs_model_info")(model_.get());
  return info.find("STAN_THREADS=true") != std::string_view::npos;
}

Failure Bridge::gradient(std::span<const double> x, double& log_density, std::span<double> gradient) const {
  constexpr bool drop_constants = true;
  constexpr bool jacobian = true;
  char* message = nullptr;
  const int code =
      gradient_(model_.get(), drop_constants, jacobian, x.data(), &log_density, gradient.data(), &message);
  return check_result(code, message);
}

Failure Bridge::constrain(std::span<const double> x, Through blocks, std::span<double> values,
                          void* generator) const {
  const bool generated = blocks == Through::generated_quantities;
  char* message = nullptr;
  const int code = constrain_(model_.get(), blocks != Through::parameters, generated, x.data(), values.data(),
                              generator, &message);
  return check_result(code, message);
}

Failure Bridge::unconstrain(std::span<const double> values, std::span<double> x) const {
  char* message = nullptr;
  const auto call =
      library_.function<int(const void*, const double*, double*, char**)>("bs_param_unconstrain");
  return call(model_.get(), values.data(), x.data(), &message) == 0 ? Failure() : take(message);
}

Failure Bridge::check_result(int code, char* message) const {
  if (code == 0) return std::nullopt;
  std::string text = take(message);
  if (!is_rejection_(code, text)) throw SamplingError("The Stan program failed: " + text);
  return text;
}

std::string Bridge::take(char* message) const {
  const std::unique_ptr<char, void (*)(char*)> owner(message, free_message_);
  const std::string_view text = message ? message : "the model gave no reason";
  return std::string(text.substr(0, text.find_last_not_of('\n') + 1));
}

}  // namespace halfturn::stan
