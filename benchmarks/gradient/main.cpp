// Times a regression's set-up, gradient and Hessian: gradient_benchmark TABLE FORMULA FAMILY.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include "base/simd.hpp"
#include "halfturn/abilities.hpp"
#include "halfturn/error.hpp"
#include "halfturn/random.hpp"
#include "halfturn/regression.hpp"

namespace {

using namespace halfturn;

/// Multiply-adds per second on one core, when nothing but they run.
template <class Real>
[[gnu::flatten]] double peak_rate() {
  using Strip = simd::Strip<Real>;
  constexpr int rounds = 1'000'000;
  double best = 0;
  for (int trial = 0; trial < 5; ++trial) {
    Real seed = 0.5;
    benchmark::DoNotOptimize(seed);
    const auto opaque = [&](int k) {
      return Strip(seed + k - simd::Vector<Real>{}, seed * k - simd::Vector<Real>{},
                   seed / k - simd::Vector<Real>{}, seed - k - simd::Vector<Real>{});
    };
    Strip first = opaque(3);
    Strip second = opaque(5);
    Strip third = opaque(7);
    const auto start = std::chrono::steady_clock::now();
    benchmark::DoNotOptimize(seed);
    for (int round = 0; round < rounds; ++round) {
      first = multiply_add(first, seed, seed);
      second = multiply_add(second, seed, seed);
      third = multiply_add(third, seed, seed);
    }
    Real total = sum(first + second + third);
    benchmark::DoNotOptimize(total);
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    best = std::max(best, 3.0 * rounds * Strip::size / seconds.count());
  }
  return best;
}

struct Call {
  const char* name;
  bool value;
  bool rough;
};

/// `cells` is the size of the dense design matrix.
void time_call(benchmark::State& state, const Model& model, Call call, double cells) {
  const auto points = static_cast<std::size_t>(state.range(0));
  const std::size_t dimension = model.dimension();
  std::vector<double> positions(points * dimension);
  std::vector<double> gradients(positions.size());
  std::vector<double> values(call.value ? points : 0);
  for (std::size_t i = 0; i < points; ++i)
    model.ability<HasGuess>()->guess({&positions[i * dimension], dimension});
  Random random(1);
  for (double& coordinate : positions) coordinate += 0.05 * random.normal();
  const auto evaluator = model.make_evaluator(serial_executor());
  for ([[maybe_unused]] auto _ : state)
    evaluator->evaluate({points, positions, values, gradients, call.rough});

  // The work is that of dense products, so skipped zeros and merged rows can take the share past 1.
  static const double single_peak = peak_rate<float>();
  static const double double_peak = peak_rate<double>();
  const double at_peak =
      call.rough ? 2 * cells / single_peak + (call.value ? cells / double_peak : 0) : 2 * cells / double_peak;
  const Traits traits = model.traits();
  const double share = call.rough ? traits.rough_cost + (call.value ? traits.value_cost : 0) : 1;
  state.counters["share_of_peak"] = {at_peak * points, benchmark::Counter::kIsIterationInvariantRate};
  state.counters["predicted_ns"] = traits.gradient_cost * share * points;
}

void time_hessian(benchmark::State& state, const Model& model) {
  std::vector<double> position(model.dimension());
  std::vector<double> matrix(position.size() * position.size());
  model.ability<HasGuess>()->guess(position);
  const auto* ability = model.ability<HasHessian>();
  for ([[maybe_unused]] auto _ : state) ability->hessian(position, matrix, serial_executor());
  state.counters["predicted_ns"] = model.traits().gradient_cost * ability->hessian_cost();
}

void run(const Table& table, const RegressionOptions& options) {
  const auto model = make_regression(table, options, serial_executor());
  const auto coefficients = std::ranges::count_if(
      model->columns(), [](const Column& column) { return column.name.starts_with("b."); });
  const auto cells = static_cast<double>(table.rows() * coefficients);
  for (const Call call :
       {Call{"double", true, false}, Call{"single", false, true}, Call{"mixed", true, true}}) {
    benchmark::RegisterBenchmark(
        call.name, [&, call](benchmark::State& state) { time_call(state, *model, call, cells); })
        ->Arg(1)
        ->Arg(2)
        ->Arg(4);
  }
  benchmark::RegisterBenchmark("hessian", [&](benchmark::State& state) { time_hessian(state, *model); });
  benchmark::RegisterBenchmark("set_up", [&](benchmark::State& state) {
    for ([[maybe_unused]] auto _ : state) make_regression(table, options, serial_executor());
  });
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc != 4) throw InputError("Usage: gradient_benchmark TABLE FORMULA FAMILY [--benchmark_filter=...]");
  run(read_table(argv[1]), {.formula = argv[2], .family = argv[3]});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
