// Uses fork, since posix_spawn can change directory only from glibc 2.29 on.
#include "model/stan/process.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "io/descriptor.hpp"

namespace halfturn::stan {

ProcessResult run_process(const Command& command, const std::filesystem::path& working_directory) {
  constexpr int not_started = 127;
  std::vector<char*> arguments;
  for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  const io::Descriptor log(working_directory / "output.log", io::Descriptor::Access::write);
  log.truncate(0);

  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "Cannot start " + command[0]);
  if (child == 0) {
    if (dup2(log.number(), STDOUT_FILENO) >= 0 && dup2(log.number(), STDERR_FILENO) >= 0 &&
        chdir(working_directory.c_str()) == 0)
      execvp(arguments[0], arguments.data());
    _exit(not_started);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR)
      throw std::system_error(errno, std::generic_category(), "Cannot wait for " + command[0]);
  }
  std::string output = log.read_all();
  if (WIFSIGNALED(status)) output += command[0] + " was ended by signal " + std::to_string(WTERMSIG(status));
  if (output.empty() && WEXITSTATUS(status) == not_started) output = command[0] + " could not be started.";
  output.erase(output.find_last_not_of('\n') + 1);
  return {status == 0, output};
}

}  // namespace halfturn::stan
