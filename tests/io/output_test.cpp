// Saving and loading fits, and reading the files that CmdStan writes.
#include "halfturn/output.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <cstring>

#include "halfturn/error.hpp"
#include "halfturn/random.hpp"
#include "io/file.hpp"
#include "io/run_json.hpp"

namespace halfturn {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Fit make_fit(std::size_t chains, std::size_t length) {
  Fit fit{.model = {.name = "toy",
                    .outline = {"formula: y ~ é"},
                    .priors = {"b ~ flat"},
                    .notes = {{"model_code", "A \"note\"."}},
                    .json = R"({"coding":{"levels":["a","b"]}})"},
          .run = {.method = Method::published,
                  .events = Events::capped,
                  .start = Start::recursive,
                  .exact = false,
                  .has_log_density = false,
                  .seed = ~0ULL,
                  .warmup_transitions = 12,
                  .transitions_per_draw = 3,
                  .max_depth = 7,
                  .reference = "dense",
                  .settings = {{"eta", 0.1}},
                  .counts = {{"clips", 5}},
                  .gradients = {1.5, 2.5},
                  .seconds = {1e-7, 0.25},
                  .notes = {{"note_code", "Noted."}},
                  .warnings = {{"warning_code", "Warned."}}},
          .draws = Draws({{"b.1", "=1,\n2"}, {"sigma"}}, chains, length)};
  Random random(3);
  for (std::size_t chain = 0; chain < chains; ++chain) {
    for (std::size_t draw = 0; draw < length; ++draw) random.fill_normal(fit.draws.row(chain, draw));
  }
  return fit;
}

class Output : public ::testing::Test {
 protected:
  Output() { fs::create_directories(folder_); }
  ~Output() override { fs::remove_all(folder_); }

  fs::path write(const std::string& name, const std::string& text) const {
    io::write_file(folder_ / name, text);
    return folder_ / name;
  }

  void expect_refusal(const fs::path& path, const std::string& words) const {
    EXPECT_THAT([&] { load(path); }, ThrowsMessage<InputError>(HasSubstr(words)));
  }

  const fs::path folder_ = fs::temp_directory_path() / ("halfturn-output-" + std::to_string(getpid()));
};

TEST_F(Output, AFitSurvivesTheRoundTrip) {
  // One long chain on many threads is formatted several blocks at a time.
  for (const auto& [chains, length] : {std::pair(11, 5), std::pair(1, 20001)}) {
    Fit fit = make_fit(chains, length);
    fit.draws.row(0, 1).back() = -HUGE_VAL;
    fit.draws.row(0, 2).back() = std::nan("");
    fit.draws.row(0, 3).back() = 5e-324;
    save(fit, folder_, true, *make_thread_pool(4));
    const Fit loaded = load(folder_);
    EXPECT_EQ(io::format_run(loaded, summarize(loaded)), io::format_run(fit, summarize(fit)));
    EXPECT_EQ(loaded.model.json, fit.model.json);
    EXPECT_EQ(loaded.run.warnings, fit.run.warnings);
    EXPECT_EQ(loaded.run.warnings.at(0).code, "warning_code");
    const std::size_t bytes = sizeof(double) * chains * fit.draws.chain_stride();
    EXPECT_EQ(std::memcmp(loaded.draws.row(0, 0).data(), fit.draws.row(0, 0).data(), bytes), 0);
  }
}

TEST_F(Output, AFitWithoutDrawsSurvivesTheRoundTrip) {
  save(make_fit(2, 0), folder_);
  const Fit loaded = load(folder_);
  EXPECT_EQ(loaded.draws.chains(), 2);
  EXPECT_EQ(loaded.draws.length(), 0);
}

TEST_F(Output, ChainsSayThatTheyAreApproximateWithoutRunJson) {
  save(make_fit(11, 30), folder_);
  const double last = load(folder_).draws.value(0, 10, 0);
  fs::remove(folder_ / "run.json");
  const Fit loaded = load(folder_);
  EXPECT_EQ(loaded.run.method, Method::published);
  EXPECT_EQ(loaded.draws.value(0, 10, 0), last);
  EXPECT_THAT(summarize(loaded).warnings, Contains(AllOf(HasSubstr("approximate"), HasSubstr("clips: 5"))));
}

TEST_F(Output, AFailedSaveLeavesTheOldFit) {
  save(make_fit(2, 30), folder_);
  EXPECT_THROW(save(make_fit(1, 10), folder_), InputError);
  Fit bad = make_fit(1, 0);
  bad.draws = Draws({{"a,b"}}, 1, 0);
  EXPECT_THAT([&] { save(bad, folder_, true); }, ThrowsMessage<InputError>(HasSubstr("'a,b'")));
  EXPECT_EQ(load(folder_).draws.length(), 30);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 5);
}

TEST_F(Output, DamageIsNamed) {
  save(make_fit(2, 30), folder_);
  fs::remove(folder_ / "chain-2.csv");
  expect_refusal(folder_, "chain-2.csv' is missing");
  for (const std::string& text :
       {std::string("{"), std::string("[]"), std::string(R"({"format": 1})"), std::string(100000, '[')}) {
    write("run.json", text);
    expect_refusal(folder_, "run.json' is damaged");
  }
  write("run.json", R"({"format": 2})");
  expect_refusal(folder_, "format 2");
  expect_refusal(write("a.csv", "lp__,x\n1,2\n3\n"), "Line 3");
  expect_refusal(write("a.csv", "lp__,x\n1,2x\n"), "'2x'");
  expect_refusal(write("a.csv", "lp__,x\n#DIV/0!,2\n1,2\n"), "'#DIV/0!'");
  expect_refusal(write("a.csv", "lp__,x\r1,2\r"), "line ends");
  expect_refusal(write("a.csv", "lp__;x\n1;2,5\n"), "semicolons");
  expect_refusal(write("a.csv", "lp__,x\n"), "no draws");
  expect_refusal(write("a.csv", ""), "not a CmdStan");
  expect_refusal(write("a.csv", "# method = optimize\nlp__,x\n1,2\n"), "optimum");
  EXPECT_THROW(load_chains({write("a.csv", "lp__,x\n1,2\n"), write("b.csv", "lp__,y\n1,2\n")}), InputError);
}

const char* const cmdstan_start =
    "# model = m_model\n# method = sample (Default)\n#     num_samples = 5\n#     num_warmup = 3\n"
    "#     save_warmup = true\n#     thin = 2\n#         engine = nuts (Default)\n#             max_depth = "
    "12\n"
    "lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__,L.2.1\r\n"
    "0,0,0,0,0,1,0,99\n0,0,0,0,0,1,0,99\n# Adaptation terminated\n# Step size = 0.9\n# 1, 2\n"
    "-7,1,0.9,12,3,0,8,+inf\r\n-6,1,0.9,2,3,1,8,1e-05\n";

TEST_F(Output, ReadsCmdStanFilesWithoutTheirWarmUp) {
  const std::string ending =
      "-5,1,0.9,2,3,0,8,NaN\n# \n#  Elapsed Time: 0.5 seconds (Warm-up)\n#      2 seconds (Sampling)\n\n";
  const Fit fit = load(write("a.csv", cmdstan_start + ending));
  ASSERT_EQ(fit.draws.length(), 3);
  EXPECT_TRUE(fit.run.complete);
  EXPECT_EQ(fit.run.method, Method::nuts);
  EXPECT_EQ(fit.run.seconds.warmup + fit.run.seconds.sampling, 2.5);
  EXPECT_EQ(fit.draws.value(0, 0, 1), 1e-5);
  const Summary summary = summarize(fit);
  EXPECT_EQ(summary.divergences, 1);
  EXPECT_EQ(summary.max_depth_hits, 1);
}

TEST_F(Output, AKilledChainLosesItsLastLineAndCutsTheOthers) {
  const std::string start = cmdstan_start;
  write("a_1.csv", start + "-5,1,0.9,2,3,0,8,1.5e-10\n");
  write("a_2.csv", start + "-5,1,0.9,2,3,0,8,1.5e-1");
  const Fit fit = load(folder_);
  EXPECT_EQ(fit.draws.length(), 2);
  EXPECT_FALSE(fit.run.complete);
  EXPECT_THAT(fit.run.notes, Contains(HasSubstr("cut to the shortest")));
}

TEST_F(Output, ReadsDrawsThatRSavedAgain) {
  const Fit fit = load(write("a.csv", "\xEF\xBB\xBF\"\",\"x\",\"lp__\"\n\"1\",2.5,-7\n"));
  ASSERT_EQ(fit.draws.columns().size(), 1);
  EXPECT_EQ(fit.draws.columns()[0].name, "x");
  EXPECT_EQ(fit.draws.value(0, 0, 0), 2.5);
  EXPECT_EQ(fit.draws.statistic(Statistic::log_density, 0, 0), -7);
}

TEST_F(Output, VariationalDrawsAreApproximate) {
  const Fit fit =
      load(write("a.csv", "# method = variational\nlp__,log_p__,log_g__,x\n0,0,0,9\n0,-1,-2,1\n"));
  ASSERT_EQ(fit.draws.length(), 1);
  EXPECT_EQ(fit.draws.value(0, 0, 0), 1);
  EXPECT_FALSE(fit.run.exact);
}

}  // namespace
}  // namespace halfturn
