// Loads compiled libraries, and compiles a program if the cache has none for it.
#include <fmt/format.h>

#include <cstdio>

#include "halfturn/error.hpp"
#include "io/text.hpp"
#include "model/stan/compiler.hpp"
#include "model/stan/data.hpp"
#include "model/stan/engines.hpp"
#include "model/stan/printing.hpp"
#include "model/stan/shapes.hpp"

namespace halfturn::stan {

namespace fs = std::filesystem;

std::string format_setup_error(const fs::path& name, std::string_view message) {
  return fmt::format("{} cannot be set up with these data: {}", name.string(), message);
}

std::unique_ptr<Bridge> construct_from_library(const fs::path& library, const fs::path& name,
                                               const std::string& data, const StanOptions& options) {
  const SharedLibrary opened(library);
  send_print_to(options.print, opened);
  try {
    return std::make_unique<Bridge>(opened, data, options.seed, classify_by_library(opened));
  } catch (const InputError& error) {
    // Bad JSON gets a better message than the model's own.
    validate_json(to_standard_json(data));
    throw InputError(format_setup_error(name, error.what()));
  }
}

ModelParts load_compiled(const Program& program, const std::string& reason) {
  const fs::path& file = program.source.paths[0];
  const std::string prefix = reason.empty() ? "" : reason + ' ';
  const CmdStan cmdstan = [&] {
    try {
      return open_cmdstan(program.options.cmdstan);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}The compiled engine needs CmdStan. {}", prefix, error.what()));
    }
  }();
  const std::string cpp = translate_to_cpp(cmdstan, program.source);
  const CheckedData data = check_data(program.source, program.syntax, program.options.data);
  const fs::path library = get_compiled_library(cmdstan, cpp, [&] {
    fmt::print(stderr, "{}\n",
               io::printable(fmt::format("{}Compiling {} with CmdStan {}. The result is cached.", prefix,
                                         file.string(), cmdstan.version)));
  });
  return {.handle = construct_from_library(library, file, data.json, program.options)};
}

}  // namespace halfturn::stan
