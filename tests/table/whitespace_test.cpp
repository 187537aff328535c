// Tables whose cells are separated by whitespace, or aligned in columns.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "halfturn/table.hpp"
#include "support/refusal.hpp"

namespace halfturn {
namespace {

using ::testing::ElementsAre;
using ::testing::IsNan;
using testing::mentions;
using testing::refusal;

TEST(Whitespace, SeparatesCellsInEveryCommonForm) {
  for (const char* text : {
           "y x g\n1 2.5 a\n10 -3 b\n",
           "  y     x  g  \r\n  1   2.5  a\r\n\r\n 10    -3  b\r\n",
           "y\t\tx\tg\n1\t2.5\t\ta\n10\t-3\tb\n",
           "y x g\n1\t2.5\ta\n10\t-3\tb\n",
           "\"y\" \"x\" \"g\"\n\"1\" 1 2.5 \"a\"\n\"2\" 10 -3 \"b\"\n",
           "    y    x  g\n0   1  2.5  a\n1  10   -3  b\n",
           "# y x g\n1 2.5 a\n10 -3 b\n",
           "Survey of the wells, 2024\n\ny x g\n1 2.5 a\n10 -3 b\n",
           "y x g\n1 2,5 a\n10 -3,0 b\n",
           "  y    x  g\n---  ---  -\n  1  2.5  a\n 10   -3  b\n",
           "|  y |   x | g |\n|---:|----:|:--|\n|  1 | 2.5 | a |\n| 10 |  -3 | b |\n",
           "\xEF\xBB\xBFy x g\n1 2.5 a\n10 -3 b",
       }) {
    SCOPED_TRACE(text);
    const Table table = parse_table(text);
    ASSERT_EQ(table.columns.size(), 3);
    EXPECT_EQ(table.columns[0].name, "y");
    EXPECT_THAT(table.columns[0].values, ElementsAre(1, 10));
    EXPECT_THAT(table.columns[1].values, ElementsAre(2.5, -3));
    EXPECT_THAT(table.columns[2].levels, ElementsAre("a", "b"));
  }
}

TEST(Whitespace, CellsMayBeEmptyOrContainSpaces) {
  for (const char* text : {
           "city      body mass  x\nNew York         12  1\nKöln                 2\nSan Jose       1300  3\n",
           "    city  body mass x\nNew York         12 1\n    Köln            2\nSan Jose       1300 3\n",
           "city \"body mass\" x\n\"New York\" 12 1\nKöln  2\n\"San Jose\" 1300 3\n",
       }) {
    SCOPED_TRACE(text);
    const Table table = parse_table(text);
    ASSERT_EQ(table.columns.size(), 3);
    EXPECT_THAT(table.columns[0].levels, ElementsAre("Köln", "New York", "San Jose"));
    EXPECT_EQ(table.columns[1].name, "body mass");
    EXPECT_THAT(table.columns[1].values, ElementsAre(12, IsNan(), 1300));
    EXPECT_THAT(table.columns[2].values, ElementsAre(1, 2, 3));
  }
}

TEST(Whitespace, ATimestampIsNotTwoCellsAfterARowName) {
  const Table table =
      parse_table("id  when              y\n1   2024-01-01 10:00  5\n2   2024-01-02 11:00  7\n");
  ASSERT_EQ(table.columns.size(), 3);
  EXPECT_THAT(table.columns[0].values, ElementsAre(1, 2));
  EXPECT_THAT(table.columns[2].values, ElementsAre(5, 7));
}

TEST(Whitespace, DoesNotSplitOtherTables) {
  for (const char* text :
       {"body mass\n1\n2\n", "city\nNew York\nSan Jose\n", "size\n12 kg\n13 kg\n14 kg\n"}) {
    const Table table = parse_table(text);
    EXPECT_EQ(table.columns.size(), 1) << text;
    EXPECT_THAT(table.notes, ElementsAre()) << text;
  }
  for (const char* text : {"My data\nthe day,y\nJan 1,5\nJan 2,6\n", "My data\nday\ty\n1\t5\n2\t6\n"})
    EXPECT_THAT(parse_table(text).columns.at(1).values, ElementsAre(5, 6)) << text;
}

TEST(Whitespace, AShortRowIsRefused) {
  EXPECT_THAT(refusal([] { parse_table("y x z\n1 2 3\n4 6\n7 8 9\n1 2 3\n"); }),
              mentions("2 cells in row 2"));
}

TEST(Whitespace, LongTablesAreReadInChunks) {
  std::mt19937 random(1);
  std::string text = "n words x\n";
  std::vector<double> expected;
  for (int row = 0; row < 20'000; ++row) {
    expected.push_back(std::normal_distribution()(random));
    text += fmt::format("{:>{}} \"a\\\" {}b\"\t {}\n", row, random() % 9, row % 7 == 0 ? "\n" : "",
                        expected.back());
  }
  const Table table = parse_table(text, {}, *make_thread_pool(2));
  EXPECT_EQ(table.columns.at(2).values, expected);
  EXPECT_THAT(table.columns[1].levels, ElementsAre("a\" \nb", "a\" b"));
}

}  // namespace
}  // namespace halfturn
