// Calls stanc and the C++ compiler directly. CmdStan's makefile would pass every path through a shell.
#include "model/stan/compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "halfturn/error.hpp"
#include "io/file.hpp"
#include "model/column_names.hpp"
#include "model/stan/adapter.hpp"
#include "model/stan/cache.hpp"

namespace halfturn::stan {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_compiler_message_size = 4000;

Command concatenate(std::initializer_list<Command> parts) {
  Command command;
  for (const Command& part : parts) command.insert(command.end(), part.begin(), part.end());
  return command;
}

/// Whether the generated C++ calls a solver that SUNDIALS implements.
bool needs_sundials(std::string_view cpp) {
  return std::ranges::any_of(
      std::initializer_list{"_bdf", "_adams", "ode_adjoint", "math::dae", "algebra_solver", "solve_newton"},
      [&](const char* name) { return cpp.find(name) != cpp.npos; });
}

class Toolchain {
 public:
  explicit Toolchain(const CmdStan& cmdstan)
      : cmdstan_(cmdstan),
        compiler_(cmdstan.find_compiler()),
        common_flags_(concatenate({{"-fPIC", "-pthread", "-w", "-fvisibility=hidden", "-D_REENTRANT",
                                    "-DBOOST_DISABLE_ASSERTS", "-DNO_FPRINTF_OUTPUT"},
                                   cmdstan.get_include_flags()})) {
    const TemporaryDirectory directory(get_cache_directory());
    identity_ = fmt::format("{}\n{}\n{}\n{}\n", cmdstan.version, fmt::join(compiler_, "\n"),
                            run_compiler({"--version"}, directory.get_path()),
                            run_compiler({"-dumpmachine"}, directory.get_path()));
    // A process may have loaded an older libstdc++ than the compiler's.
    if (fs::path(run_compiler({"-print-file-name=libstdc++.a"}, directory.get_path())).is_absolute())
      link_flags_.emplace_back("-static-libstdc++");
  }

  fs::path get_library(const std::string& cpp, const std::function<void()>& announce) const {
    const Command flags = concatenate({common_flags_,
                                       {"-std=c++17", "-O3"},
                                       split_environment_variable("HALFTURN_STAN_CXXFLAGS"),
                                       {"-shared", "-o", "model.so", "program.cpp"},
                                       link_flags_});
    const std::string key = make_key(flags) + std::string(adapter::program_source) + cpp;
    return get_cached_file(key, "model.so", [&](const fs::path& directory) {
      announce();
      Command objects = {get_interface_object()};
      if (needs_sundials(cpp)) objects.push_back(get_sundials_object());
      io::write_file(directory / "model.hpp", adapter::model_header);
      io::write_file(directory / "program.cpp", adapter::program_source);
      io::write_file(directory / "generated.hpp", cpp);
      run_compiler(concatenate({flags, objects}), directory);
    });
  }

 private:
  std::string make_key(const Command& flags) const {
    return fmt::format("{}{}\n{}{}", identity_, fmt::join(flags, "\n"), adapter::model_header,
                       adapter::interface_source);
  }

  std::string run_compiler(const Command& arguments, const fs::path& directory) const {
    ProcessResult result = run_process(concatenate({compiler_, arguments}), directory);
    if (result.has_succeeded) return std::move(result.output);
    throw InputError(fmt::format("The C++ compiler failed. Set CXX to one that can build CmdStan {}.\n{}",
                                 cmdstan_.version, result.output.substr(0, max_compiler_message_size)));
  }

  fs::path get_interface_object() const {
    const Command flags = concatenate({common_flags_, {"-std=c++17", "-O1", "-c", "interface.cpp"}});
    return get_cached_file(make_key(flags), "interface.o", [&](const fs::path& directory) {
      io::write_file(directory / "model.hpp", adapter::model_header);
      io::write_file(directory / "interface.cpp", adapter::interface_source);
      run_compiler(flags, directory);
    });
  }

  /// CmdStan's own archives of SUNDIALS are not always position-independent.
  fs::path get_sundials_object() const {
    const Command flags = concatenate(
        {common_flags_,
         {"-O2", "-r", "-nostdlib", "-o", "sundials.o", "-include", "stan_sundials_printf_override.hpp"}});
    return get_cached_file(make_key(flags), "sundials.o", [&](const fs::path& directory) {
      Command sources;
      for (const char* part :
           {"cvodes", "idas", "kinsol", "sundials", "nvector/serial", "sunmatrix/band", "sunmatrix/dense",
            "sunlinsol/band", "sunlinsol/dense", "sunnonlinsol/newton", "sunnonlinsol/fixedpoint"}) {
        for (const auto& entry : fs::directory_iterator(cmdstan_.find_library("sundials") / "src" / part)) {
          const fs::path& file = entry.path();
          const bool is_fortran_binding = file.filename().string().starts_with('f');
          if (file.extension() == ".c" && !is_fortran_binding && file.stem() != "sundials_profiler")
            sources.insert(sources.end(), {"-x", "c", file});
        }
      }
      run_compiler(concatenate({flags, sources}), directory);
    });
  }

  const CmdStan& cmdstan_;
  Command compiler_;
  Command common_flags_;
  // TBB's headers define unused functions that refer to its library.
#ifdef __APPLE__
  Command link_flags_ = {"-Wl,-dead_strip"};
#else
  Command link_flags_ = {"-ffunction-sections",
                         "-Wl,--gc-sections,--exclude-libs,ALL,--no-undefined,--strip-all"};
#endif
  std::string identity_;
};

}  // namespace

// stanc splits its include paths at commas, and copies file names into C++ strings. So it is given a plain
// name and numbered links, which also makes the C++ independent of the program's directory.
std::string translate_to_cpp(const CmdStan& cmdstan, const Source& source) {
  const TemporaryDirectory temporary(get_cache_directory());
  const fs::path& directory = temporary.get_path();
  const std::string name = to_identifier(source.paths[0].stem().string()) + ".stan";
  io::write_file(directory / name, source.text);
  std::vector<std::string> links;
  for (const fs::path& path : source.include_paths) {
    links.push_back(fmt::format("include-path-{}", links.size() + 1));
    fs::create_directory_symlink(fs::absolute(path), directory / links.back());
  }
  const ProcessResult result = run_process({cmdstan.get_stanc(), "--name=program", "--o=generated.hpp",
                                            fmt::format("--include-paths={}", fmt::join(links, ",")), name},
                                           directory);
  if (result.has_succeeded) return io::read_file(directory / "generated.hpp");
  throw InputError(fmt::format("stanc cannot translate {}:\n{}", source.paths[0].string(), result.output));
}

fs::path get_compiled_library(const CmdStan& cmdstan, const std::string& cpp,
                              const std::function<void()>& announce) {
  return Toolchain(cmdstan).get_library(cpp, announce);
}

}  // namespace halfturn::stan
