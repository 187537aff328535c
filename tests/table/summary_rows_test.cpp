// Rows of totals and means are never fitted as observations.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "design/build.hpp"
#include "halfturn/table.hpp"
#include "support/refusal.hpp"

namespace halfturn {
namespace {

using ::testing::ElementsAre;
using testing::mentions;
using testing::refusal;

const std::string header = "year,site,x,y\n";

/// Observations whose x is rounded when it is printed, with the sums of the unrounded values.
struct Observations {
  std::string text;
  double x_sum = 0;
  std::size_t y_sum = 0;

  Observations(unsigned seed, std::size_t row_count,
               const std::vector<std::string>& sites = {"north", "south"}) {
    std::mt19937 random(seed);
    for (std::size_t row = 0; row < row_count; ++row) {
      const double x = std::uniform_real_distribution(1.0, 9.0)(random);
      const std::size_t y = 1 + random() % 50;
      text += fmt::format("{},{},{:.2f},{}\n", 2000 + row / 2, sites[row % sites.size()], x, y);
      x_sum += x;
      y_sum += y;
    }
  }

  std::string format_total(std::string_view labels) const {
    return fmt::format("{},{:.2f},{}\n", labels, x_sum, y_sum);
  }
};

TEST(SummaryRows, AreSkippedAtTheEnd) {
  for (const std::size_t row_count : {4, 40, 9000}) {
    const Observations rows(row_count, row_count);
    const std::string mean =
        fmt::format("Mean,,{:.3f},{:.1f}\n", rows.x_sum / row_count, 1.0 * rows.y_sum / row_count);
    for (const std::string& ending :
         {rows.format_total("Total,"), rows.format_total(",\"Grand Total:\"") + "\n,,,\n",
          rows.format_total("Summe,"), rows.format_total("All,"), mean,
          rows.format_total("SUM,") + mean + "Max,,9,50\n"}) {
      SCOPED_TRACE(ending);
      const std::string text = fmt::format("{}{}{}", header, rows.text, ending);
      const Table table = parse_table(text, {}, *make_thread_pool(2));
      EXPECT_EQ(table.rows(), row_count);
      EXPECT_EQ(table.columns[0].type, ColumnType::numeric);
      ASSERT_EQ(table.notes.size(), 1);
      EXPECT_EQ(table.notes[0].code, "summary_rows");
      EXPECT_EQ(parse_table(text, {.columns = {"y"}}).rows(), row_count);
      EXPECT_GT(parse_table(text, {.keep_totals = true}).rows(), row_count);
    }
  }
}

TEST(SummaryRows, AreRefusedAmongTheObservations) {
  const Observations first(1, 20);
  const Observations second(2, 30);
  const std::string subtotals =
      first.text + first.format_total(",A Total") + second.text + second.format_total(",B Total");
  const std::string grand_total =
      fmt::format("Total,,{:.2f},{}\n", first.x_sum + second.x_sum, first.y_sum + second.y_sum);
  for (const std::string& body : {subtotals, subtotals + grand_total})
    EXPECT_THAT(refusal([&] { parse_table(header + body); }),
                mentions("'A Total' in row 21", "--keep-totals"));
  EXPECT_THAT(refusal([&] { parse_table(header + first.format_total("Total,") + first.text); }),
              mentions("'Total' in row 1"));
}

TEST(SummaryRows, AreRefusedIfTheirNumbersDoNotMatch) {
  EXPECT_THAT(refusal([] { parse_table(header + Observations(1, 20).text + "Total,,900,9000\n"); }),
              mentions("'Total' in row 21", "do not match"));
}

TEST(SummaryRows, AreNotLevelsWithTheSameName) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    for (const std::vector<std::string>& sites : {std::vector<std::string>{"Partial", "Total"},
                                                  {"Good", "Poor", "Average"},
                                                  {"Partial", "None", "Total"}}) {
      const Table table = parse_table(header + Observations(seed, 6 + 6 * seed, sites).text);
      EXPECT_EQ(table.rows(), 6 + 6 * seed);
      EXPECT_THAT(table.notes, ElementsAre());
    }
  }
  EXPECT_EQ(parse_table("name,age,k\nAnn,30,1\nBob,40,1\nMax,35,1\n").rows(), 3);
  EXPECT_EQ(parse_table("name,y\nAnn,30\nBob,40\nMax,31\nTotal,101\n").rows(), 3);
}

TEST(SummaryRows, WithoutALabelAreRefusedByTheirNumbers) {
  const Observations rows(3, 30);
  const auto fit = [](const std::string& text, const TableOptions& options = {}) {
    return refusal([&] { build_design("y ~ 1", parse_table(header + text, options)); });
  };
  EXPECT_THAT(fit(rows.text + rows.format_total(",")), mentions("Row 31", "total", "'y'"));
  EXPECT_EQ(fit(rows.text + rows.format_total(","), {.keep_totals = true}), "(accepted)");
  EXPECT_EQ(fit(rows.text), "(accepted)");
  EXPECT_THAT(fit(rows.format_total(",") + rows.text), mentions("Row 1 "));
  std::string doubling;
  for (int power = 0; power < 30; ++power) doubling += fmt::format("1,a,1,{}\n", 1 << power);
  EXPECT_EQ(fit(doubling), "(accepted)");
}

}  // namespace
}  // namespace halfturn
