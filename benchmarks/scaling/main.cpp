// One measurement of the scaling study: scaling_benchmark STUDY VARIANT SHAPE DIMENSION KAPPA EPSILON.
#include <fmt/format.h>

#include <exception>
#include <stdexcept>
#include <vector>

#include "studies.hpp"

namespace halfturn::scaling {

void print_row(const std::map<std::string, double>& figures) {
  std::string line;
  for (const auto& [name, value] : figures) line += fmt::format(",\"{}\":{:.7g}", name, value);
  fmt::print("{{{}}}\n", line.substr(1));
}

namespace {

void run(const std::vector<std::string>& words) {
  if (words.size() != 6) throw std::invalid_argument("This program is run by: benchmarks/run scaling");
  const std::string& study = words[0];
  const std::string& variant = words[1];
  const Target target(words[2] == "rough" ? Shape::rough : Shape::smooth, std::stol(words[3]),
                      std::stod(words[4]));
  const double epsilon = std::stod(words[5]);
  if (study == "mixing") return measure_mixing(target, parse_method(variant));
  if (study == "picard") return measure_picard_cost(target, epsilon);
  if (study == "error") return measure_error(target, parse_method(variant), epsilon);
  if (study == "start") return measure_start(target, parse_start(variant));
  if (study == "picture") return trace_picture(target, variant);
  throw std::invalid_argument("Unknown study: " + study);
}

}  // namespace
}  // namespace halfturn::scaling

int main(int count, char** words) {
  try {
    halfturn::scaling::run({words + 1, words + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
