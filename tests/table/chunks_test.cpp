// Tables of many chunks come back exactly as they were written, on any number of threads.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>

#include "halfturn/table.hpp"
#include "support/refusal.hpp"

namespace halfturn {
namespace {

using testing::mentions;
using testing::refusal;

std::string in_quotes(const std::string& text) {
  std::string quoted = "\"";
  for (const char character : text) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

/// A table whose quoted cells are full of what could be mistaken for the ends of cells and rows.
struct Tricky {
  std::string text = "n,words,x\n";
  std::vector<std::string> words;
  std::vector<double> numbers;

  explicit Tricky(unsigned seed) {
    std::mt19937 random(seed);
    for (int row = 0; row < 12'000; ++row) {
      std::string word = "w";
      const std::size_t length = row % 5000 == 4999 ? 100'000 : random() % 12;
      while (word.size() < length) word += "ab1,\"\n\r "[random() % 8];
      words.push_back(word + "z");
      numbers.push_back(std::normal_distribution()(random));
      text += fmt::format("{},{},{}{}", row, in_quotes(words.back()), numbers.back(),
                          std::array{"\n", "\r\n", "\r", "\n\n"}[random() % 4]);
    }
  }

  void expect_in(const Table& table) const {
    ASSERT_EQ(table.columns.size(), 3);
    EXPECT_EQ(table.columns[2].values, numbers);
    std::vector<std::string> found;
    for (const std::int32_t code : table.columns[1].codes) found.push_back(table.columns[1].levels[code]);
    EXPECT_TRUE(found == words);
  }
};

TEST(Chunks, QuotesMayCrossThem) {
  for (unsigned threads = 1; threads <= 6; ++threads) {
    const Tricky tricky(threads);
    tricky.expect_in(parse_table(tricky.text, {}, *make_thread_pool(threads)));
  }
}

TEST(Chunks, ComeFromFilesAndStandardInputToo) {
  const Tricky tricky(7);
  const std::string path = ::testing::TempDir() + fmt::format("halfturn-{}.csv", std::random_device()());
  std::ofstream(path, std::ios::binary) << tricky.text;
  tricky.expect_in(read_table(path, {}, *make_thread_pool(2)));
  ASSERT_NE(std::freopen(path.c_str(), "rb", stdin), nullptr);
  tricky.expect_in(read_table("-"));
  std::filesystem::remove(path);
}

std::string rows_of_numbers(int count) {
  std::string text;
  for (int row = 0; row < count; ++row) text += fmt::format("{},{}\r\n", row, row % 7);
  return text;
}

TEST(Chunks, MayEndAnywhereInALine) {
  for (std::size_t shift = 0; shift < 12; ++shift) {
    const Table table =
        parse_table("y,x\r\n" + std::string(shift, ' ') + rows_of_numbers(9000), {}, *make_thread_pool(2));
    ASSERT_EQ(table.rows(), 9000);
    for (int row = 0; row < 9000; ++row) ASSERT_EQ(table.columns[0].values[row], row);
  }
}

TEST(Chunks, FaultsFarDownAreReportedWithTheirRow) {
  const std::string rows = rows_of_numbers(30'000);
  const auto pool = make_thread_pool(3);
  const Table table = parse_table("y,x\n" + rows + "1,oops\n" + rows, {}, *pool);
  EXPECT_THAT(table.columns[1].doubt, mentions("'oops' in row 30001"));
  EXPECT_EQ(table.columns[1].codes.size(), 60'001);
  EXPECT_EQ(table.columns[0].values.size(), 60'001);
  EXPECT_THAT(refusal([&] { parse_table("y,x\n" + rows + "1\n" + rows + "2\n", {}, *pool); }),
              mentions("row 30001"));
  EXPECT_THAT(refusal([&] { parse_table("y,x\n" + rows + "1,\"a\n" + rows, {}, *pool); }),
              mentions("row 30001", "never closed"));
}

TEST(Chunks, RowsMayBeLongerThanThey) {
  std::string text = "y";
  for (int column = 1; column < 20'000; ++column) text += fmt::format(",x{}", column);
  for (int row = 0; row < 30; ++row) {
    text += "\n0";
    for (int column = 1; column < 20'000; ++column)
      text += row < 20 ? ",1" : fmt::format(",{}.0000000000001", column);
  }
  const Table table = parse_table(text, {}, *make_thread_pool(2));
  ASSERT_EQ(table.columns.size(), 20'000);
  ASSERT_EQ(table.rows(), 30);
  EXPECT_EQ(table.columns[123].values[19], 1);
  EXPECT_EQ(table.columns[123].values[29], 123.0000000000001);
}

TEST(Chunks, RandomTextIsReadOrRefused) {
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = trial % 2 == 0 ? "y,x\n" : "";
    for (std::size_t size = random() % 30; size > 0; --size) text += "12.-a,,;\t\"\n\n\r \xC3"[random() % 16];
    refusal([&] {
      const Table table = parse_table(text);
      for (const TableColumn& column : table.columns) EXPECT_EQ(column.size(), table.rows());
      ++accepted;
    });
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace halfturn
