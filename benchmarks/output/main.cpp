// Times what follows sampling: the summary and the saving of 4 x 1000 draws.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <string>

#include "halfturn/output.hpp"
#include "halfturn/random.hpp"
#include "halfturn/summary.hpp"

namespace halfturn {
namespace {

/// Like a Metropolis chain: each draw is correlated with the last, and one in five repeats it.
Fit make_fit(std::size_t columns) {
  std::vector<Column> names(columns);
  for (std::size_t k = 0; k < columns; ++k) names[k].name = "x." + std::to_string(k + 1);
  Fit fit{.draws = Draws(names, 4, 1000)};
  Random random(1);
  std::vector<double> row(fit.draws.row_stride());
  for (std::size_t draw = 0; draw < 4000; ++draw) {
    if (draw == 0 || random.uniform() > 0.2) {
      for (double& x : std::span(row).last(columns)) x = 0.3 * x + random.normal();
    }
    std::ranges::copy(row, fit.draws.row(draw / 1000, draw % 1000).begin());
  }
  return fit;
}

void summary(benchmark::State& state) {
  const Fit fit = make_fit(state.range(0));
  const auto pool = make_thread_pool(state.range(1));
  while (state.KeepRunning()) benchmark::DoNotOptimize(summarize(fit, *pool));
}

void saving(benchmark::State& state) {
  const Fit fit = make_fit(state.range(0));
  const auto pool = make_thread_pool(state.range(1));
  const Summary summary = summarize(fit, *pool);
  const auto folder =
      std::filesystem::temp_directory_path() / ("halfturn-saving-" + std::to_string(getpid()));
  while (state.KeepRunning()) {
    OutputFolder(folder).save(fit, summary, *pool);
    state.PauseTiming();
    std::filesystem::remove_all(folder);
    state.ResumeTiming();
  }
}

void cases(benchmark::internal::Benchmark* family) {
  family->ArgNames({"columns", "threads"})->ArgsProduct({{6, 50, 1537}, {1, 2}});
  family->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(summary)->Apply(cases);
BENCHMARK(saving)->Apply(cases);

}  // namespace
}  // namespace halfturn
