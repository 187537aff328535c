// Signal handlers, the progress line, and the printing of a fit.
#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "io/text.hpp"

namespace halfturn::cli {
namespace {

std::atomic<bool> deferred = false;
std::atomic<std::chrono::steady_clock::duration> first_signal;  ///< Zero until there is one.

void on_signal(int /*number*/) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  if (!interrupt_requested()) first_signal = now;
  // Wrappers such as timeout(1) pass one signal on twice, which must not count as insisting.
  if (!deferred || now - first_signal.load() > std::chrono::seconds(1)) std::_Exit(exit_interrupted);
}

}  // namespace

void print(std::FILE* stream, std::string_view text) {
  if (!io::write_text(stream, text)) {
    throw std::system_error(errno, std::generic_category(), "Cannot print");
  }
}

bool ask_confirmation(const std::string& question) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) return false;
  print(stderr, question + " [y/N] ");
  std::string answer;
  for (int byte = std::getchar(); byte != EOF && byte != '\n'; byte = std::getchar()) {
    if (std::isspace(byte) == 0) answer += static_cast<char>(std::tolower(byte));
  }
  return answer == "y" || answer == "yes";
}

void handle_signals() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  // mpirun and Slurm pass this one on without a deadline, but kill soon after the others.
  std::signal(SIGUSR1, on_signal);
  // A file past the size limit is then an error that we can clean up after.
  std::signal(SIGXFSZ, SIG_IGN);
}

void defer_signals() { deferred = true; }

bool interrupt_requested() { return first_signal.load().count() != 0; }

ProgressLine::ProgressLine(bool quiet) : enabled_(!quiet && isatty(STDERR_FILENO) != 0) {}

void ProgressLine::update() {
  const Clock::time_point now = Clock::now();
  const std::size_t draws = progress_.draws;
  const std::size_t wanted = std::max(draws, progress_.wanted.load());
  if (first_draws_ == 0) {
    warmed_up_ = now;
    first_draws_ = draws;
  }
  const double elapsed = std::chrono::duration<double>(now - started_).count();
  if (!enabled_ || elapsed < 0.2) return;

  std::string line;
  if (draws == 0) {
    line = fmt::format("Warming up: {} transitions, {:.0f} s", progress_.warmup_transitions.load(), elapsed);
  } else {
    const double share = static_cast<double>(draws) / wanted;
    const double left = std::chrono::duration<double>(now - warmed_up_).count() * (wanted - draws) /
                        std::max<std::size_t>(1, draws - first_draws_);
    line = fmt::format("Sampling [{:<20}] {} of {} draws, {:.0f} s left",
                       std::string(static_cast<std::size_t>(20 * share), '#'), draws, wanted, left);
  }
  std::fprintf(stderr, "\r%s\x1b[K", line.c_str());
  shown_ = true;
}

ProgressLine::~ProgressLine() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
}

std::vector<Argument> print_arguments(PrintOptions& options) {
  return {{"--json", "", "Print the summary as JSON", into(options.json)},
          {"--all", "", "Print every prior and every row of a wide model", into(options.all)},
          {"--quiet", "", "Print only warnings and notes on the data", into(options.quiet)}};
}

void print_fit(const Fit& fit, const Summary& summary, const PrintOptions& options) {
  if (options.json) {
    print(stdout, to_json(fit, summary));
  } else if (!options.quiet) {
    print(stdout, to_text(fit, summary, {.all = options.all, .warnings = false}));
  }
  if (options.json || options.quiet) print(stderr, io::remarks("Note: ", fit.model.notes));
  print(stderr, io::remarks("Warning: ", summary.warnings));
}

}  // namespace halfturn::cli
