// A table or a regression that is shared out among a team must be the same as the whole one.
#include "halfturn/split.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/collective.hpp"
#include "halfturn/abilities.hpp"
#include "halfturn/prior_predictive.hpp"
#include "halfturn/random.hpp"
#include "model/row_terms.hpp"
#include "support/refusal.hpp"
#include "support/regressions.hpp"
#include "support/teams.hpp"
#include "table/origin.hpp"

namespace halfturn::testing {
namespace {

class File {
 public:
  explicit File(const std::string& text) { std::ofstream(path_, std::ios::binary) << text; }
  File(const File&) = delete;
  ~File() { std::filesystem::remove(path_); }
  const std::string& path() const { return path_; }

 private:
  std::string path_ = fmt::format("{}halfturn-split-{}.csv", ::testing::TempDir(), getpid());
};

/// What makes a member's share unlike the others.
enum class Quirk { none, first_incomplete, last_weightless, middle_empty };

constexpr std::size_t row_count = 480;

/// `f` and `g` are sorted, so that some of their levels are in one share only.
std::string make_text(Quirk quirk) {
  Random random(7);
  std::string text = "A title\n\nx,z,f,g,h,w,e,real,answer,k,count,positive,grade,remark\n";
  for (std::size_t row = 0; row < row_count; ++row) {
    const double x = random.normal() + 0.004 * row;
    const std::size_t g = row / 40;
    const std::size_t h = row % 7;
    const double eta = 0.5 * x + 0.4 * std::sin(3.0 * g) + 0.3 * std::cos(2.0 * h) - 0.5;
    const double latent = eta + random.normal();
    const bool missing = row % 53 == 9 || (quirk == Quirk::first_incomplete && row < 260);
    const double weight = quirk == Quirk::last_weightless && row > 220 ? 0 : 0.5 + row % 3;
    const bool long_remark = quirk == Quirk::middle_empty && row == row_count / 2;
    text += fmt::format("{},{:.3f},{},g{},{},{},{:.3f},{:.4f},{},{},{},{:.4f},{},\"{}\"\n",
                        missing ? "NA" : fmt::format("{:.5f}", x), random.uniform(1, 3),
                        row > 40 && row < 300 ? "cb"[row % 2] : "ac"[row % 2], g, h, weight,
                        random.uniform(0.5, 2), 100 + 10 * latent, latent > 0 ? "yes" : "no",
                        (row + 1) % 3 + (latent > 0 ? 2 : 0), static_cast<int>(std::exp(1 + 0.7 * latent)),
                        std::exp(0.5 * latent),
                        latent < -0.5  ? 1
                        : latent < 0.7 ? 2
                                       : 3,
                        std::string(long_remark ? 60'000 : row % 2, '\n'));
  }
  return text;
}

void expect_close(const std::vector<double>& split, const std::vector<double>& whole, double tolerance) {
  ASSERT_EQ(split.size(), whole.size());
  for (std::size_t k = 0; k < whole.size(); ++k)
    ASSERT_NEAR(split[k], whole[k], tolerance * (1 + std::abs(whole[k]))) << "at " << k;
}

std::vector<double> hessian_of(const Model& model, std::span<const double> position) {
  std::vector<double> matrix(position.size() * position.size());
  model.ability<HasHessian>()->hessian(position, matrix, serial_executor());
  return matrix;
}

std::vector<double> bounds_of(const Model& model) {
  const std::size_t cells = model.dimension() * model.dimension();
  std::vector<double> both(2 * cells);
  model.ability<HasCurvatureBounds>()->curvature_bounds({both.data(), cells}, {&both[cells], cells},
                                                        serial_executor());
  return both;
}

void expect_same_description(const Model& split, const Model& whole) {
  EXPECT_EQ(split.describe().outline, whole.describe().outline);
  EXPECT_EQ(split.describe().priors, whole.describe().priors);
  EXPECT_EQ(split.describe().notes, whole.describe().notes);
  const auto own = nlohmann::json::parse(split.describe().json).flatten();
  const auto expected = nlohmann::json::parse(whole.describe().json).flatten();
  ASSERT_EQ(own.size(), expected.size());
  for (const auto& [key, value] : expected.items()) {
    if (value.is_number_float()) {
      expect_close({own.at(key)}, {value}, 1e-12);
    } else {
      EXPECT_EQ(own.at(key), value) << key;
    }
  }
}

void expect_same_density(const Model& split, const Model& whole) {
  // A multilevel model finds its coordinates by differences, which magnify rounding.
  const bool curved = whole.ability<HasHessian>() != nullptr;
  const double tolerance = curved ? 1e-9 : 1e-5;
  ASSERT_EQ(split.dimension(), whole.dimension());
  expect_close(scatter(split, 1, 0), scatter(whole, 1, 0), tolerance);
  const std::vector<double> points = scatter(whole, 19, 0.2);
  const Results results = evaluate(split, points);
  expect_close(results.values, evaluate(whole, points).values, tolerance);
  expect_close(results.gradients, evaluate(whole, points).gradients, tolerance);
  expect_close(evaluate(split, points, true).gradients, results.gradients, 0.02);

  const auto last = std::span(points).last(whole.dimension());
  EXPECT_EQ(evaluate(split, last).values[0], results.values.back());
  expect_close(report(split, last), report(whole, last), tolerance);
  if (curved) expect_close(hessian_of(split, last), hessian_of(whole, last), 1e-7);
  if (whole.ability<HasCurvatureBounds>() != nullptr) expect_close(bounds_of(split), bounds_of(whole), 1e-9);
  EXPECT_EQ(split.ability<HasRows>(), nullptr);
}

/// Calls `check` on member 0.
void with_split(const File& file, const RegressionOptions& options, std::size_t members,
                const std::function<void(const Model&)>& check,
                decltype(&make_split_regression) make = make_split_regression) {
  run_as_team(members, [&](Team& team) {
    const auto model =
        make(read_table_share(file.path(), {}, team, serial_executor()), options, team, serial_executor());
    ASSERT_EQ(model != nullptr, team.rank() == 0);
    if (model) check(*model);
  });
}

void compare(const std::vector<RegressionOptions>& cases) {
  for (const Quirk quirk :
       {Quirk::none, Quirk::first_incomplete, Quirk::last_weightless, Quirk::middle_empty}) {
    const File file(make_text(quirk));
    const Table table = read_table(file.path());
    for (RegressionOptions options : cases) {
      if (quirk == Quirk::last_weightless) options.weights = "w";
      SCOPED_TRACE(fmt::format("{}: {}, quirk {}", options.family, options.formula, static_cast<int>(quirk)));
      const auto whole = make_regression(table, options, serial_executor());
      with_split(file, options, quirk == Quirk::none ? 2 : 3, [&](const Model& split) {
        expect_same_description(split, *whole);
        expect_same_density(split, *whole);
        require_origin(nlohmann::json::parse(split.describe().json)["coding"]["table"].dump(), table);
      });
    }
  }
}

TEST(SplitRows, GivesTheWholeModelOfEachFamily) {
  compare({{"real ~ poly(x, 3) + f * scale(z) + offset(e)", "gaussian", "", "w"},
           {"real ~ I(x - median(x)) + I(z / max(z) - min(x)) + I(mean(z) * e / sd(x))", "student_t"},
           {"answer ~ x * f + factor(h) + I(2 * x)", "bernoulli"},
           {"answer ~ x + I(real > 100) + I(0 * z)", "bernoulli", "probit"},
           {"cbind(k, 4 - k) ~ 0 + f + f:x + real", "binomial"},
           {"count ~ x + g + offset(log(e))", "poisson", "", "", {"x=cauchy(0,1)"}},
           {"count ~ x + relevel(f, 'c')", "negbinomial", "", "w"},
           {"positive ~ I(x > 1) + factor(h)", "gamma"},
           {"grade ~ x + f + offset(e)", "ordinal"},
           {"grade ~ x + f", "categorical", "", "w"}});
}

TEST(SplitRows, GivesTheWholeModelWithGroupTerms) {
  compare({{"real ~ x + (1 + z | g) + (1 | h)", "gaussian"},
           {"real ~ x + (1 | g)", "student_t"},
           {"answer ~ x + f:z + (1 | g) + (0 + x | h)", "bernoulli"},
           {"count ~ x + offset(log(e)) + (1 | h/f)", "negbinomial"},
           {"grade ~ x + (1 | g)", "ordinal"}});
}

TEST(SplitRows, ScalesThePriorByAllRows) {
  const File file(make_text(Quirk::first_incomplete));
  const RegressionOptions options{"real ~ x + f + (1 | g)"};
  const auto whole = make_regression_prior(read_table(file.path()), options, serial_executor());
  with_split(
      file, options, 3, [&](const Model& split) { expect_same_description(split, *whole); },
      make_split_regression_prior);
}

TEST(SplitRows, SketchesFromTheRowsOfAllMembers) {
  const File file(make_text(Quirk::middle_empty));
  with_split(file, {"answer ~ x + f", "bernoulli"}, 3, [](const Model& split) {
    const std::vector<double> point = scatter(split, 1, 0.1);
    const auto size = static_cast<Index>(point.size());
    const auto ranking =
        split.ability<HasSketches>()->rank_rows(point, 0.1 * Matrix::Identity(size, size), serial_executor());
    const Subsample all = ranking->largest(1);
    const Subsample some = ranking->largest(0.1);
    EXPECT_EQ(all.share, 1);
    EXPECT_NEAR(some.share, 128 / split.ability<HasSketches>()->sketchable_rows(), 1e-12);
    expect_close(evaluate(*all.model, point).gradients, evaluate(split, point).gradients, 1e-9);
    expect_close(hessian_of(*all.model, point), hessian_of(split, point), 1e-9);
    EXPECT_GT(evaluate(*some.model, point).values[0], evaluate(split, point).values[0] + 100);
  });
}

/// Every cell as text, column by column.
std::vector<std::vector<std::string>> cells_of(const Table& table, Team& team) {
  std::vector<std::vector<std::string>> columns;
  for (const TableColumn& column : table.columns) {
    std::vector<std::string>& cells = columns.emplace_back();
    for (const double value : column.values) cells.push_back(fmt::format("{}", value));
    for (const std::int32_t code : column.codes) cells.push_back(fmt::format("level {}", code));
    gather_texts(team, cells);
    cells.insert(cells.end(), column.levels.begin(), column.levels.end());
    cells.insert(cells.end(), {column.name, column.doubt});
  }
  columns.emplace_back(table.notes.begin(), table.notes.end());
  return columns;
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

TEST(SplitTable, HasEveryRowOnceWhereverItIsCut) {
  const std::vector<std::string> texts{
      "a,b\n1,2\n", "a,b\r\n1,T\r\n\r\n3,F\r\n5,true", "Title\na;b\n" + repeated("1,5;x\n", 5) + "2,5;X\n",
      // Within their quotes, these cells look like rows.
      "a,b\n" + repeated("1,\"x\n2,y\n3,z\"\n", 7) + repeated("4,\"\n\"\"5\"\",w\n\"\n", 6),
      "a,b\n" + repeated("1,2\n", 150) + "3,oops\n", "a,b\n" + repeated("1,\"p\nq\"\n", 9000)};
  for (const std::string& text : texts) {
    const File file(text);
    const auto whole = cells_of(read_table(file.path()), team_of_one());
    for (const std::size_t members : {2, 3, 4, 5, 7}) {
      run_as_team(members, [&](Team& team) {
        EXPECT_EQ(cells_of(read_table_share(file.path(), {}, team, serial_executor()), team), whole)
            << members;
      });
    }
  }
}

TEST(SplitTable, NamesTheSameRowInItsErrors) {
  const std::string sound = "y,x,t\n" + repeated("1,2,\"a\nb\"\n0,3,c\n0,NA,c\n", 50);
  const std::vector<std::array<std::string, 3>> faults{
      {"1,2\n", "y ~ x", "row 151"},      {"1,2,\"open\n", "y ~ x", "row 151"},
      {"1,oops,c\n", "y ~ x", "row 151"}, {"1,0,c\n", "y ~ log(x)", "row 151"},
      {"2,1,c\n", "y ~ x", "row 151"},    {"1,1,d\n", "y ~ factor(t, levels = 'd')", "row 1."},
      {"", "y ~ poly(x, 2)", "distinct"}};
  for (const auto& [last_row, formula, words] : faults) {
    const File file(sound + last_row);
    const RegressionOptions options{formula, "bernoulli"};
    const std::string whole =
        refusal([&] { make_regression(read_table(file.path()), options, serial_executor()); });
    EXPECT_THAT(whole, mentions(words));
    EXPECT_EQ(refusal([&] { with_split(file, options, 3, [](const Model&) {}); }), whole);
  }
}

TEST(SplitTable, RefusesAPipe) {
  const auto job = [](Team& team) { read_table_share("-", {}, team, serial_executor()); };
  EXPECT_THAT([&] { run_as_team(2, job); }, throws("pipe"));
}

}  // namespace
}  // namespace halfturn::testing
