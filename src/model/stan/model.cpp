// Evaluates a Stan model, and writes its rows.
#include "model/stan/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <mutex>
#include <utility>

#include "halfturn/error.hpp"
#include "io/text.hpp"
#include "model/pointwise.hpp"
#include "model/solvers.hpp"
#include "model/stan/generator.hpp"
#include "model/stan/initial_point.hpp"
#include "model/stan/printing.hpp"

namespace halfturn::stan {
namespace {

/// A run that has spent this long on gradients, at this much each, is told of the compiled engine.
constexpr double long_run_seconds = 5;
constexpr double slow_gradient_seconds = 50e-6;
/// One gradient in this many is timed, since reading a thread's clock is a system call.
constexpr std::uint64_t timing_interval = 128;

double get_thread_cpu_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

class StanModel : public Model, public HasSolvers {
 public:
  explicit StanModel(ModelParts parts)
      : parts_(std::move(parts)),
        handles_(std::move(parts_.handle), parts_.make_handle),
        bridge_(&handles_.get_first()),
        free_(bridge_->dimension()),
        columns_(bridge_->columns(Through::generated_quantities)),
        has_generated_(columns_.size() > bridge_->columns(Through::transformed_parameters).size()) {
    if (columns_.empty()) {
      throw InputError("The model has nothing to draw. Declare a parameter or a generated quantity.");
    }
    if (free_ > 0) return;
    parts_.description.notes.emplace_back(
        "no_parameters",
        "The model has no parameters, so its draws are independent and the sampler's columns mean nothing.");
  }

  /// A program that only simulates is given one standard normal coordinate, which it never sees.
  std::size_t dimension() const override { return std::max<std::size_t>(free_, 1); }
  std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const override;
  std::vector<Column> columns() const override { return columns_; }
  Traits traits() const override { return {.concurrent = bridge_->concurrent()}; }

  Description describe() const override {
    Description description = parts_.description;
    if (const double seconds = mean_gradient_seconds_; seconds > 0)
      description.notes.push_back(make_slow_gradient_note(seconds));
    return description;
  }

  std::vector<double> unconstrain(std::string_view json) const override {
    if (free_ == 0) return {NAN};
    return initial_point(*bridge_, json, [this](std::span<const double> x, std::span<double> values) {
      return constrain_without_generated(*bridge_, x, Through::parameters, values);
    });
  }

  bool calls_solver() const override { return parts_.calls_solver; }
  const ModelParts& get_parts() const { return parts_; }
  HandlePool& get_handles() const { return handles_; }

  Failure gradient(const Bridge& handle, std::span<const double> x, double& log_density,
                   std::span<double> gradient) const {
    if (free_ > 0) return handle.gradient(x, log_density, gradient);
    log_density = -x[0] * x[0] / 2;
    gradient[0] = -x[0];
    return {};
  }

  void tell_of_rejection(std::string_view message) const {
    if (is_from_a_function(message)) return;
    std::call_once(told_, [&] {
      fmt::print(stderr, "The model rejected a point, and later ones are not shown: {}\n",
                 io::printable(message));
    });
  }

  void record_gradient_time(double seconds) const {
    const double total = timed_seconds_ += seconds;
    const double mean = total / static_cast<double>(++timed_gradient_count_);
    if (total * timing_interval < long_run_seconds || mean < slow_gradient_seconds) return;
    std::call_once(told_of_speed_, [&] {
      mean_gradient_seconds_ = mean;
      fmt::print(stderr, "{}\n", std::string_view(make_slow_gradient_note(mean)));
    });
  }

  /// As in CmdStan, a draw whose generated quantities are rejected is kept, with NaN in their place.
  void write_row(const Bridge& handle, std::span<const double> x, Generator& generator, std::uint64_t seed,
                 std::span<double> row) const {
    const Through blocks = has_generated_ ? Through::generated_quantities : Through::transformed_parameters;
    const Failure failure = handle.constrain(x, blocks, row, has_generated_ ? generator.seed(seed) : nullptr);
    if (!failure) return;
    std::call_once(warned_, [&] {
      fmt::print(stderr, "Generated quantities are NaN in draws where they fail. The first failure: {}\n",
                 io::printable(*failure));
    });
    std::ranges::fill(row, NAN);
    if (constrain_without_generated(handle, x, Through::transformed_parameters, row))
      std::ranges::fill(row, NAN);
  }

 private:
  static Message make_slow_gradient_note(double seconds) {
    return Message{
        "slow_stan_gradient",
        fmt::format(
            "A gradient takes {:.0f} microseconds under stanli, which interprets this program's loops. "
            "--engine compiled may be faster.",
            seconds * 1e6)};
  }

  Failure constrain_without_generated(const Bridge& handle, std::span<const double> x, Through blocks,
                                      std::span<double> values) const {
    const Silence silence;
    Failure failure = handle.constrain(x, blocks, values);
    if (!failure || !parts_.make_handle_without_generated) return failure;
    std::call_once(spare_made_, [this] { spare_ = parts_.make_handle_without_generated(); });
    return spare_ ? spare_->constrain(x, blocks, values) : failure;
  }

  ModelParts parts_;
  mutable HandlePool handles_;
  const Bridge* bridge_;
  std::size_t free_;
  std::vector<Column> columns_;
  bool has_generated_;
  mutable std::once_flag told_;
  mutable std::once_flag told_of_speed_;
  mutable std::once_flag warned_;
  mutable std::once_flag spare_made_;
  mutable std::unique_ptr<Bridge> spare_;
  mutable std::atomic<double> timed_seconds_ = 0;
  mutable std::atomic<std::uint64_t> timed_gradient_count_ = 0;
  mutable std::atomic<double> mean_gradient_seconds_ = 0;  ///< Set once the run is long and slow.
};

class StanEvaluator : public PointwiseEvaluator {
 public:
  StanEvaluator(const StanModel& model, Executor& executor)
      : PointwiseEvaluator(model.dimension(), executor), model_(model), client_(model.get_handles()) {}

  void report(std::span<const double> positions, std::span<const std::uint64_t> seeds,
              std::span<double> rows) override {
    const std::size_t dimension = model_.dimension();
    const Bridge& handle = client_.get_handle();
    if (!generator_) generator_.emplace(handle.get_library());
    for (std::size_t draw = 0; draw < seeds.size(); ++draw) {
      const std::size_t width = rows.size() / seeds.size();
      model_.write_row(handle, positions.subspan(draw * dimension, dimension), *generator_, seeds[draw],
                       rows.subspan(draw * width, width));
    }
  }

 protected:
  double evaluate_point(std::span<const double> x, std::span<double> gradient) override {
    double log_density = NAN;
    const ModelParts& parts = model_.get_parts();
    const Bridge& handle = client_.get_handle();
    const bool is_timed = parts.may_be_faster_compiled && ++gradient_count_ % timing_interval == 0;
    const double start = is_timed ? get_thread_cpu_seconds() : 0;
    Failure failure = model_.gradient(handle, x, log_density, gradient);
    if (is_timed) model_.record_gradient_time(get_thread_cpu_seconds() - start);
    if (failure) {
      model_.tell_of_rejection(*failure);
      return reject(std::move(*failure));
    }
    if (!parts.infinite_gradient_reason.empty() && std::isfinite(log_density) &&
        !std::ranges::all_of(gradient, [](double slope) { return std::isfinite(slope); }))
      return reject(parts.infinite_gradient_reason);
    return log_density;
  }

 private:
  const StanModel& model_;
  HandlePool::Client client_;
  std::optional<Generator> generator_;
  std::uint64_t gradient_count_ = 0;
};

std::unique_ptr<Evaluator> StanModel::make_evaluator(Executor& executor) const {
  return std::make_unique<StanEvaluator>(*this, executor);
}

}  // namespace

std::unique_ptr<Model> make_model(ModelParts parts) { return std::make_unique<StanModel>(std::move(parts)); }

}  // namespace halfturn::stan
