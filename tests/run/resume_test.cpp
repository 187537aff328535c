// Runs that are stopped, shared out or damaged must end with the draws of an unbroken one.
#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "halfturn/error.hpp"
#include "halfturn/output.hpp"
#include "halfturn/sample.hpp"
#include "halfturn/stored_run.hpp"
#include "io/store.hpp"
#include "support/regressions.hpp"
#include "support/targets.hpp"
#include "support/teams.hpp"

namespace halfturn::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Interrupts at its `checks`-th chance.
class Impatient : public Executor {
 public:
  explicit Impatient(std::size_t checks) : left(checks) {}
  void check_interrupt() override {
    if (left == 0) throw Interrupted();
    --left;
  }
  std::size_t left;
};

std::vector<double> values_of(const Draws& draws) {
  std::vector<double> values;
  std::vector<double> scratch;
  for (std::size_t chain = 0; chain < draws.chains(); ++chain)
    std::ranges::copy(draws.rows(chain, 0, draws.length(), scratch), std::back_inserter(values));
  return values;
}

void expect_same(const Fit& fit, const Fit& unbroken) {
  EXPECT_TRUE(fit.run.complete);
  EXPECT_TRUE(values_of(fit.draws) == values_of(unbroken.draws));
  EXPECT_EQ(fit.run.counts, unbroken.run.counts);
  EXPECT_EQ(fit.run.settings, unbroken.run.settings);
  ASSERT_EQ(fit.run.chain_diagnostics.size(), fit.draws.chains());
  for (std::size_t chain = 0; chain < fit.draws.chains(); ++chain) {
    const ChainDiagnostics& actual = fit.run.chain_diagnostics[chain];
    const ChainDiagnostics& expected = unbroken.run.chain_diagnostics.at(chain);
    EXPECT_EQ(actual.transitions, fit.draws.length() * fit.run.transitions_per_draw);
    EXPECT_EQ(actual.divergences, expected.divergences);
    EXPECT_EQ(actual.cleared_divergences, expected.cleared_divergences);
    EXPECT_EQ(actual.max_depth_hits, expected.max_depth_hits);
    EXPECT_THAT(actual.bfmi, ::testing::NanSensitiveDoubleEq(expected.bfmi));
  }
  EXPECT_EQ(fit.run.notes, unbroken.run.notes);
  EXPECT_EQ(fit.run.gradients.warmup, unbroken.run.gradients.warmup);
  EXPECT_NEAR(fit.run.gradients.sampling, unbroken.run.gradients.sampling, 1e-6);
}

class Stored : public ::testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder); }

  /// Stops the run about seven times on its way.
  Fit sample_in_pieces(const Model& model, const Options& options, std::size_t checks) {
    Impatient first(checks / 10);
    Fit fit = StoredRun(folder, options).sample(model, first).fit;
    std::size_t stops_in_sampling = 0;
    for (std::size_t patience = checks / 7; !fit.run.complete;
         patience += fit.draws.length() == 0 ? checks / 7 : 1) {
      stops_in_sampling += fit.draws.length() > 0 ? 1 : 0;
      Impatient next(patience);
      fit = StoredRun(folder).sample(model, next).fit;
    }
    EXPECT_GT(stops_in_sampling, 0);
    return fit;
  }

  void expect_exact_resumption(const Model& model, const Options& options) {
    Impatient counter(SIZE_MAX);
    const Fit unbroken = sample(model, options, counter);
    expect_same(sample_in_pieces(model, options, SIZE_MAX - counter.left), unbroken);
    expect_same(load(folder), unbroken);
  }

  const fs::path folder = fs::temp_directory_path() / ("halfturn-resume-" + std::to_string(::getpid()));
  const ProductTarget target{log_cosh_marginal(), 3};
};

struct Case {
  std::string name;
  Options options;
};

class EveryKernel : public Stored, public ::testing::WithParamInterface<Case> {
 protected:
  Options options() const {
    Options options = GetParam().options;
    options.chains = 3;
    options.seed = 4;
    return options;
  }
};

TEST_P(EveryKernel, ResumesExactly) { expect_exact_resumption(target.model(), options()); }

TEST_P(EveryKernel, GivesATeamTheDrawsOfOneProcess) {
  const Density model = target.model();
  const Fit alone = sample(model, options());
  run_as_team(2, [&](Team& team) {
    const Fit fit = StoredRun(folder, options(), false, {}, team).sample(model, serial_executor()).fit;
    if (team.rank() == 0) expect_same(fit, alone);
  });
}

INSTANTIATE_TEST_SUITE_P(
    Resume, EveryKernel,
    ::testing::Values(Case{"hmc", {.method = Method::hmc, .draws = 3000}},
                      Case{"mala", {.method = Method::mala, .draws = 3000}},
                      Case{"nuts", {.method = Method::nuts, .draws = 1500, .warmup = 600}},
                      Case{"adjusted", {.events = Events::adjusted, .draws = 3000}},
                      Case{"bound", {.events = Events::bound, .draws = 2000, .beta = 1}},
                      Case{"capped", {.events = Events::capped, .draws = 2000}},
                      Case{"sphmc", {.method = Method::sphmc, .draws = 100, .epsilon = 0.3}},
                      Case{"published", {.method = Method::published, .draws = 300, .epsilon = 0.3}},
                      Case{"thinned", {.draws = 300, .thin = 7, .keep = {"x.2"}}},
                      Case{"max_depth", {.method = Method::nuts, .draws = 1000, .max_depth = 1, .thin = 3}},
                      Case{"until_ess", {.draws = 100, .until_ess = 8000}}),
    [](const auto& info) { return info.param.name; });

TEST_F(Stored, RowsEventsResumeExactly) {
  const auto model = generate("bernoulli", {.rows = 2000, .terms = "x0 + x1"}).model();
  expect_exact_resumption(*model, {.events = Events::rows, .draws = 4000, .seed = 1});
}

TEST_F(Stored, SketchedKicksResumeExactly) {
  const auto model = with_rare_levels().model();
  expect_exact_resumption(*model, {.method = Method::hmc, .draws = 600, .seed = 1});
  EXPECT_TRUE(io::Store::current(folder).read("plan").has("sketch"));
}

TEST_F(Stored, ASlowWarmUpIsNotDoneAgain) {
  const Density quick = target.model();
  std::size_t evaluations = 0;
  const Density counted(3, [&, inner = std::shared_ptr(quick.make_evaluator(serial_executor()))](
                               std::span<const double> x, std::span<double> gradient) {
    // Tapes begin after a run's first quarter second, and the first four points are the starts.
    if (++evaluations == 6) std::this_thread::sleep_for(std::chrono::milliseconds(300));
    double log_density = 0;
    inner->evaluate({1, x, {&log_density, 1}, gradient});
    return log_density;
  });
  const Options options{.method = Method::nuts, .draws = 1, .warmup = 500, .seed = 1};
  Impatient counter(SIZE_MAX);
  const Fit unbroken = sample(quick, options, counter);
  Impatient most((SIZE_MAX - counter.left) / 2);
  ASSERT_EQ(StoredRun(folder, options).sample(counted, most).fit.draws.length(), 0);
  std::ofstream(io::Store::current(folder).tape_file(1), std::ios::app) << "a torn entry";

  expect_same(StoredRun(folder).sample(counted, serial_executor()).fit, unbroken);
  // What is lost is the steps that were under way, and for each chain that was burning in, its last stretch.
  EXPECT_LT(evaluations, 1.4 * unbroken.run.gradients.warmup);
}

TEST_F(Stored, MembersOfATeamEvaluateOnlyTheirOwnChains) {
  const Density quick = target.model();
  run_as_team(2, [&](Team& team) {
    double evaluations = 0;
    const Density counted(3, [&, inner = std::shared_ptr(quick.make_evaluator(serial_executor()))](
                                 std::span<const double> x, std::span<double> gradient) {
      ++evaluations;
      double log_density = 0;
      inner->evaluate({1, x, {&log_density, 1}, gradient});
      return log_density;
    });
    const RunRecord run = StoredRun(folder, {.draws = 1, .warmup = 500, .seed = 1}, false, {}, team)
                              .sample(counted, serial_executor())
                              .fit.run;
    EXPECT_NEAR(evaluations / run.gradients.warmup, 0.5, 0.1);
  });
}

TEST_F(Stored, DamagedDrawsAndCheckpointsAreMadeAgain) {
  const Density model = target.model();
  const Fit unbroken = sample(model, {.draws = 400, .seed = 1});
  for (const char* name : {"draws-2", "marks-1"}) {
    StoredRun(folder, {.draws = 200, .seed = 1}, true).sample(model, serial_executor());
    std::fstream(io::Store::current(folder).path() / name, std::ios::in | std::ios::out).seekp(900)
        << "damage";
    StoredRun run(folder);
    run.extend(400, std::nullopt);
    expect_same(run.sample(model, serial_executor()).fit, unbroken);
  }
  fs::resize_file(io::Store::current(folder).path() / "plan", 100);
  EXPECT_THAT([&] { StoredRun(folder).sample(model, serial_executor()); },
              ThrowsMessage<InputError>(HasSubstr("damaged")));
}

TEST_F(Stored, ANegativeClockRateIsRefusedThoughItsChecksumIsRight) {
  const Density model = target.model();
  StoredRun(folder, {.events = Events::capped, .draws = 10, .seed = 1}).sample(model, serial_executor());
  const io::Store store = io::Store::current(folder);
  Archive plan = store.read("plan");
  ASSERT_TRUE(plan.has("cap"));
  plan.put("cap", -1.0);
  store.write("plan", plan);
  StoredRun run(folder);
  run.extend(20, std::nullopt);
  EXPECT_THAT([&] { run.sample(model, serial_executor()); }, ThrowsMessage<InputError>(HasSubstr("'cap'")));
}

TEST_F(Stored, LongDrawsStayOnDiskAndOutliveTheirFolder) {
  // Rows of 500 values are read in parts, and rows of 10 whole.
  for (const auto& [dimension, draws] : {std::pair<std::size_t, std::size_t>{493, 700}, {3, 30'000}}) {
    const Density model(dimension, [](std::span<const double> x, std::span<double> gradient) {
      view(gradient) = -view(x);
      return -view(x).squaredNorm() / 2;
    });
    const Options options{.draws = draws, .seed = 1};
    const Fit in_memory = sample(model, options);
    const auto [fit, summary, unsaved] = StoredRun(folder, options, true).sample(model, serial_executor());
    const Fit loaded = load(folder);
    const Fit from_csv = load(folder / "chain-1.csv");
    fs::remove_all(folder);
    ASSERT_TRUE(fit.draws.on_disk() && loaded.draws.on_disk());
    EXPECT_EQ(to_json(fit, summary), to_json(in_memory, summarize(in_memory)));
    expect_same(loaded, in_memory);
    EXPECT_TRUE(std::ranges::equal(from_csv.draws.row(0, draws - 1), in_memory.draws.row(0, draws - 1)));
    EXPECT_EQ(fit.draws.value(2, 3, draws - 1), in_memory.draws.value(2, 3, draws - 1));
  }
}

}  // namespace
}  // namespace halfturn::testing
