// Evaluates models at given points, for the tests that compare engines. Each line of standard input is a JSON
// object of "file", "data", "engine", "seed" and "points"; each line of standard output has the results.
#include <link.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "halfturn/stan.hpp"

namespace {

using Json = nlohmann::json;

/// The point's coordinates repeat up to the model's dimension.
Json evaluate_point(const halfturn::Model& model, halfturn::Evaluator& evaluator,
                    const std::vector<double>& point) {
  std::vector<double> x(model.dimension());
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = point[i % point.size()];
  double log_density = 0;
  std::vector<double> gradient(x.size());
  std::vector<double> row(model.columns().size());
  const std::uint64_t seed = 0;
  try {
    evaluator.evaluate(
        {.size = 1, .positions = x, .log_densities = {&log_density, 1}, .gradients = gradient});
    evaluator.report(x, {&seed, 1}, row);
  } catch (const std::exception& error) {
    return {{"error", error.what()}};
  }
  return {{"log_density", log_density}, {"gradient", gradient}, {"row", row}};
}

/// The path of the compiled model that was loaded last, if any.
std::string find_compiled_library() {
  std::string path;
  const auto visit = [](dl_phdr_info* library, std::size_t /*size*/, void* result) {
    if (std::string_view(library->dlpi_name).ends_with("/model.so"))
      *static_cast<std::string*>(result) = library->dlpi_name;
    return 0;
  };
  dl_iterate_phdr(visit, &path);
  return path;
}

Json run_request(const Json& request) {
  try {
    const auto model = halfturn::load_model(
        request.at("file").get<std::string>(),
        {.data = request.at("data"),
         .seed = request.at("seed"),
         .print = [](const char* /*text*/, std::size_t /*size*/) {},
         .engine = halfturn::parse_stan_engine(request.at("engine").get<std::string>())});
    Json result = Json::parse(model->describe().json);
    result["compiled_library"] = find_compiled_library();
    const auto evaluator = model->make_evaluator(halfturn::serial_executor());
    for (const Json& point : request.at("points"))
      result["points"].push_back(evaluate_point(*model, *evaluator, point));
    return result;
  } catch (const std::exception& error) {
    return {{"error", error.what()}};
  }
}

}  // namespace

int main() try {
  for (std::string line; std::getline(std::cin, line);)
    std::cout << run_request(Json::parse(line)) << '\n' << std::flush;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
