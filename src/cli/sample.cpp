// halfturn sample: draws from a Stan program, a BridgeStan library or a plug-in.
#include <memory>

#include "cli/sampling.hpp"

namespace halfturn::cli {

Command sample_command() {
  const auto request = std::make_shared<SamplingRequest>();
  Command command{.name = "sample",
                  .help = "Draw from a Stan program, a BridgeStan library or a plug-in",
                  .example = "halfturn sample model.stan --data data.json --output fit",
                  .run = [request] { return run_sampling(*request); }};
  command.arguments = {
      {.name = "model",
       .value = "FILE",
       .help = "A .stan file or a shared library",
       .set = into(request->recipe.model),
       .required = true},
      {"--data", "FILE", "The model's data, in CmdStan's JSON format", into(request->recipe.data)},
      {.name = "--include-path",
       .value = "FOLDER",
       .help = "Searched by #include before the program's own folder; may be repeated",
       .set = into(request->recipe.include_paths),
       .repeats = true},
      {"--engine", "NAME", "What runs a Stan program: auto (default), stanli or compiled",
       [request](const std::string& name) { request->recipe.engine = parse_stan_engine(name); }},
  };
  add_sampling_arguments(command.arguments, *request);
  return command;
}

}  // namespace halfturn::cli
