// The program's dealings with its terminal: signals, progress and printing.
#pragma once

#include <chrono>
#include <cstdio>

#include "cli/command.hpp"
#include "halfturn/progress.hpp"
#include "halfturn/summary.hpp"

namespace halfturn::cli {

/// From now on Ctrl-C and SIGTERM end the program at once, with exit_interrupted.
void handle_signals();
/// From now on there are draws to lose, so those signals only set interrupt_requested(). Another, a second or
/// more later, ends the program at once.
void defer_signals();
bool interrupt_requested();

/// One line of standard error, rewritten in place, if that is a terminal.
class ProgressLine {
 public:
  explicit ProgressLine(bool quiet);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  /// Erases the line.
  ~ProgressLine();

  Progress& progress() { return progress_; }
  void update();

 private:
  using Clock = std::chrono::steady_clock;

  Progress progress_;
  std::size_t first_draws_ = 0;  ///< Those that there were at `warmed_up_`, as in a resumed run.
  bool enabled_;
  bool shown_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point warmed_up_ = started_;
};

/// Throws std::system_error if the stream does not take it all.
void print(std::FILE* stream, std::string_view text);

/// Whether the user answers yes. False, without asking, unless standard input and error are terminals.
bool ask_confirmation(const std::string& question);

struct PrintOptions {
  bool json = false;
  bool all = false;
  bool quiet = false;
};

std::vector<Argument> print_arguments(PrintOptions& options);
/// The summary goes to standard output, and warnings to standard error.
void print_fit(const Fit& fit, const Summary& summary, const PrintOptions& options);

}  // namespace halfturn::cli
