// halfturn resume: finishes or extends the run in a folder.
#include <memory>

#include "cli/sampling.hpp"

namespace halfturn::cli {

Command resume_command() {
  const auto request = std::make_shared<ResumeRequest>();
  std::vector<Argument> arguments = {
      {.name = "folder",
       .value = "FOLDER",
       .help = "The --output of the run",
       .set = into(request->folder),
       .required = true},
      {"--draws", "N", "Kept draws of each chain, in all (default: as first asked)", into(request->draws)},
      {"--until-ess", "N", "Go on until every kept column has this ESS", into(request->until_ess)},
      {"--data", "FILE", "Where the run's data are now, if they have moved", into(request->data)},
      {"--model", "FILE",
       "The run's shared library, which is loaded only if named or confirmed; or its moved .stan file",
       into(request->model)},
      {"--threads", "N", "Threads (default: the usable cores)", into(request->threads)},
  };
  for (Argument& argument : print_arguments(request->print)) arguments.push_back(std::move(argument));
  return {.name = "resume",
          .help = "Finish a run that was stopped, or extend a finished one",
          .example = "halfturn resume fit --draws 5000",
          .arguments = std::move(arguments),
          .run = [request] { return resume_sampling(*request); }};
}

}  // namespace halfturn::cli
