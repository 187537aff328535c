// Loads Stan programs that a test gives as text.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "halfturn/stan.hpp"

namespace halfturn::testing {

class StanTest : public ::testing::Test {
 protected:
  ~StanTest() override { std::filesystem::remove_all(folder); }

  std::filesystem::path write(const std::filesystem::path& name, std::string_view text) const {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << text;
    return folder / name;
  }

  /// As on a machine without CmdStan.
  std::unique_ptr<Model> load(std::string_view source, StanOptions options = {}) const {
    options.cmdstan = folder / "absent";
    return load_stan(write("program.stan", source), options);
  }

  /// The output row at an unconstrained point.
  static std::vector<double> row(const Model& model, const std::vector<double>& x, std::uint64_t seed = 1) {
    std::vector<double> values(model.columns().size());
    model.make_evaluator(serial_executor())->report(x, {&seed, 1}, values);
    return values;
  }

  const std::filesystem::path folder = ::testing::TempDir() + "halfturn-stan-" + std::to_string(getpid());
};

}  // namespace halfturn::testing
