// Does each job through the C++ interface, given the command line's words: COMMAND SUBJECT [--NAME VALUE]...
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>

#include "counts.hpp"
#include "halfturn/halfturn.hpp"

namespace halfturn {
namespace {

struct Job {
  explicit Job(std::span<char*> words) {
    for (std::size_t k = 0; k < words.size(); ++k) {
      if (const std::string word = words[k]; word.starts_with("--") && k + 1 < words.size()) {
        options[word] = words[++k];
      } else {
        arguments.push_back(word);
      }
    }
  }

  std::string option(const std::string& name, const std::string& otherwise = "") const {
    return options.contains(name) ? options.at(name) : otherwise;
  }

  std::vector<std::string> arguments;
  std::map<std::string, std::string> options;
};

std::unique_ptr<Model> make_model(const Job& job, Executor& pool) {
  const std::string& subject = job.arguments.at(1);
  const std::string data = job.option("--data");
  if (job.arguments[0] == "glm") {
    const RegressionOptions options{subject, job.option("--family"), job.option("--link")};
    return make_regression(read_table(data, make_table_options(options), pool), options, pool);
  }
  if (subject.ends_with(".stan"))
    return load_stan(subject, {.data = (std::ostringstream() << std::ifstream(data).rdbuf()).str()});
  const Counts density{std::ifstream(data)};
  return std::make_unique<Density>(
      density.counts.size(), [density](auto x, auto gradient) { return density(x.data(), gradient.data()); });
}

void draw(const Job& job, Executor& pool) {
  const Options options{.method = parse_method(job.option("--method", "auto")),
                        .events = parse_events(job.option("--events", "auto")),
                        .seed = std::stoull(job.option("--seed"))};
  save(sample(*make_model(job, pool), options, pool), job.option("--output"), false, pool);
}

void resume(const Job& job, Executor& pool) {
  StoredRun run(job.arguments.at(1));
  run.extend(std::stoull(job.option("--draws")), {});
  run.sample(*make_model(run.find_recipe(), pool), pool);
}

void inspect(const Job& job, Executor& pool) {
  const std::string& command = job.arguments[0];
  const Fit fit = load(job.arguments.at(1), pool);
  if (command == "summary") {
    std::cout << to_text(fit, summarize(fit, pool));
  } else if (command == "predict") {
    const Predictor predictor(fit, read_fitted_data(fit, pool), {}, pool);
    std::cout << predict(predictor, std::array{Quantity::mean, Quantity::response}, 0.9, pool).values.back();
  } else if (command == "loo") {
    std::cout << to_text(loo(fit, {}, pool));
  } else if (command == "compare") {
    const std::array both{loo(fit, {}, pool), loo(load(job.arguments.at(2), pool), {}, pool)};
    std::cout << to_text(compare(both, std::span(job.arguments).subspan(1)));
  } else if (command == "report") {
    std::ofstream(job.option("--output")) << make_report(fit, summarize(fit, pool), {}, pool).html;
  } else {
    throw std::invalid_argument("Unknown command: " + command);
  }
}

}  // namespace
}  // namespace halfturn

int main(int count, char** words) try {
  const halfturn::Job job({words + 1, words + count});
  const std::string& command = job.arguments.at(0);
  const auto pool = halfturn::make_thread_pool();
  if (command == "glm" || command == "sample") {
    halfturn::draw(job, *pool);
  } else {
    (command == "resume" ? halfturn::resume : halfturn::inspect)(job, *pool);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
