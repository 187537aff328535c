// Hands the commands' arguments to CLI11.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cli/command.hpp"

namespace halfturn::cli {
namespace {

void add_argument(CLI::App& app, const Argument& argument) {
  if (argument.value.empty()) {
    app.add_flag_callback(argument.name, [&argument] { argument.set({}); }, argument.help);
    return;
  }
  const auto set_all = [&argument](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) argument.set(value);
    } catch (const InputError& error) {
      throw InputError(argument.name + ": " + error.what());
    }
    return true;
  };
  CLI::Option* option = app.add_option(argument.name, set_all, argument.help);
  option->type_name(argument.value)->required(argument.required);
  if (!argument.repeats) return;
  option->take_all();
  if (!argument.name.starts_with('-')) option->expected(1, -1)->allow_extra_args();
}

}  // namespace

ExitStatus dispatch(const std::vector<Command>& commands, int count, const char* const* words) {
  CLI::App app("Halfturn draws from Bayesian posteriors, exactly and fast.", "halfturn");
  app.set_version_flag("--version", "halfturn " HALFTURN_VERSION);
  app.require_subcommand(0, 1);
  const std::string first = count > 1 ? words[1] : "";
  const auto chosen = std::ranges::find(commands, first, &Command::name);
  for (const Command& command : commands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.help);
    if (command.name != first) continue;
    subcommand->footer("Example:\n  " + command.example);
    for (const Argument& argument : command.arguments) add_argument(*subcommand, argument);
  }
  const std::string remedy =
      chosen == commands.end() ? "See 'halfturn --help'." : "See 'halfturn " + first + " --help'.";
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return exit_done;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what() + (". " + remedy));
  }
  if (chosen == commands.end()) throw InputError("Give a subcommand.\n\n" + app.help());
  return chosen->run();
}

}  // namespace halfturn::cli
