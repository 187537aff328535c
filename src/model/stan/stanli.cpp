// Finds stanli's runtime, and calls both generations of its C interface.
#include "model/stan/stanli.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <nlohmann/json.hpp>
#include <shared_mutex>
#include <utility>
#include <vector>

#include "halfturn/error.hpp"
#include "halfturn/stan.hpp"
#include "model/stan/environment.hpp"

namespace halfturn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view remedy =
    "Install it with 'python3 -m pip install stanli', or set HALFTURN_STANLI to the path of its libstanli "
    "library.";
#ifdef __APPLE__
constexpr std::string_view runtime_in_package = "_bin/libstanli.dylib";
#else
constexpr std::string_view runtime_in_package = "_bin/libstanli.so";
#endif
constexpr std::size_t max_message_size = 1 << 16;

/// Removed in stanli 0.45.
constexpr const char* old_translator = "stanli_stan_to_mir_with_opts";
/// Added in stanli 0.27.
constexpr const char* new_translator = "stanli_compile_stan";

fs::path find_package_beside_program() { return stan::get_path_beside_program("stanli"); }

/// The working directory is kept off Python's path, so that a stray package there is never loaded.
fs::path find_package_of_python() {
  constexpr const char* command =
      R"(python3 -c 'import sys; sys.path = [p for p in sys.path if p]; from importlib.util import find_spec; )"
      R"(print(find_spec("stanli").submodule_search_locations[0], end="")' 2>/dev/null)";
  // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(popen(command, "r"), pclose);
  std::array<char, 4096> directory{};
  return output && std::fgets(directory.data(), directory.size(), output.get()) ? directory.data() : "";
}

SharedLibrary open_runtime(const fs::path& runtime) {
  try {
    SharedLibrary library(runtime);
    if (library.has(old_translator) || library.has(new_translator)) return library;
  } catch (const InputError& error) {
    throw InputError(fmt::format("stanli's runtime {} {}", error.what(), remedy));
  }
  throw InputError(
      fmt::format("{} is not the runtime of stanli 0.24 or later. {}", runtime.string(), remedy));
}

/// The runtime reports only the version of its ABI.
stan::StanliSeries detect_series(const SharedLibrary& library) {
  const int abi = library.has("stanli_abi_version") ? library.function<int()>("stanli_abi_version")() : 0;
  if (abi >= 11) return stan::StanliSeries::current;
  if (abi >= 8) return stan::StanliSeries::rewritten;
  return library.has(new_translator) ? stan::StanliSeries::unswitchable : stan::StanliSeries::switchable;
}

/// stanc knows the source only as 'string'.
[[noreturn]] void throw_stanc_error(std::string message, const fs::path& file) {
  constexpr std::string_view placeholder = "'string', line";
  const std::string named = fmt::format("'{}', line", file.string());
  for (std::size_t at = 0; (at = message.find(placeholder, at)) != std::string::npos; at += named.size()) {
    message.replace(at, placeholder.size(), named);
  }
  throw InputError(message.substr(0, message.find_last_not_of('\n') + 1));
}

std::string translate_with_old_interface(const SharedLibrary& library, const stan::Source& source,
                                         std::span<const char* const> include_paths) {
  const auto translate =
      library.function<char*(const char*, const char* const*, std::size_t, int, char*, std::size_t)>(
          old_translator);
  constexpr int fast_math = 0;
  std::vector<char> message(max_message_size);
  const std::unique_ptr<char, void (*)(char*)> mir(
      translate(source.text.c_str(), include_paths.data(), include_paths.size(), fast_math, message.data(),
                message.size()),
      library.function<void(char*)>("stanli_string_free"));
  if (!mir) throw_stanc_error(message.data(), source.paths[0]);
  return mir.get();
}

std::string translate_with_new_interface(const SharedLibrary& library, const stan::Source& source,
                                         std::span<const char* const> include_paths) {
  const auto translate =
      library.function<void*(const char*, const char*, const char* const*, std::size_t, int)>(new_translator);
  constexpr int model_only = 1;
  const std::unique_ptr<void, void (*)(void*)> compilation(
      translate(source.text.c_str(), source.paths[0].c_str(), include_paths.data(), include_paths.size(),
                model_only),
      library.function<void(void*)>("stanli_compilation_free"));
  if (!compilation) throw std::bad_alloc();
  const auto get_text = [&](const char* function) {
    return library.function<const char*(const void*)>(function)(compilation.get());
  };
  if (const char* mir = get_text("stanli_compilation_mir")) return mir;
  throw_stanc_error(get_text("stanli_compilation_error"), source.paths[0]);
}

/// stanli reads its switches from the environment while it constructs a model.
std::shared_mutex switch_mutex;

/// Disables the passes that merge or reorder operations, while it lives. The pass for in-place stores stays
/// on, since memory would otherwise grow with the square of a loop's length.
class DisabledPasses {
 public:
  DisabledPasses() {
    for (const char* name : {"STANLI_NO_REROLL", "STANLI_NO_PARTITION", "STANLI_NO_CSE", "STANLI_NO_ISLAND",
                             "STANLI_NO_CONSTFOLD"}) {
      if (std::getenv(name) == nullptr && setenv(name, "1", 0) == 0) names_.push_back(name);
    }
  }
  ~DisabledPasses() {
    for (const char* name : names_) unsetenv(name);
  }
  DisabledPasses(const DisabledPasses&) = delete;
  DisabledPasses& operator=(const DisabledPasses&) = delete;

 private:
  std::unique_lock<std::shared_mutex> lock_{switch_mutex};
  std::vector<const char*> names_;
};

}  // namespace

fs::path find_stanli() {
  if (std::string named = stan::get_environment_variable("HALFTURN_STANLI"); !named.empty()) return named;
  for (const auto find_package : {find_package_beside_program, find_package_of_python}) {
    const fs::path package = find_package();
    std::error_code error;
    if (!package.empty() && fs::exists(package / runtime_in_package, error))
      return package / runtime_in_package;
  }
  throw InputError(fmt::format("stanli was not found. {}", remedy));
}

namespace stan {

Stanli::Stanli(const fs::path& runtime)
    : library_(open_runtime(runtime.empty() ? find_stanli() : runtime)), series_(detect_series(library_)) {
  if (series_ != StanliSeries::switchable) return;
  // These passes keep a loop rolled, and miscompile it at some points only, which no probe is sure to find.
  const std::unique_lock lock(switch_mutex);
  for (const char* name : {"STANLI_STRUCTURED_LOOPS", "STANLI_REGION_MAP"}) setenv(name, "0", 1);
}

std::string Stanli::translate(const Source& source) const {
  std::vector<const char*> include_paths;
  include_paths.reserve(source.include_paths.size());
  for (const fs::path& directory : source.include_paths) include_paths.push_back(directory.c_str());
  // stanc keeps global state.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto translate =
      library_.has(new_translator) ? translate_with_new_interface : translate_with_old_interface;
  const nlohmann::json manifest = {{"build_id", library_.function<const char*()>("stanli_build_id")()},
                                   {"mir", translate(library_, source, include_paths)}};
  return R"("__stanli":)" + manifest.dump();
}

std::unique_ptr<Bridge> Stanli::construct(const std::string& data, std::uint64_t seed,
                                          IsRejection is_rejection, Passes passes) const {
  std::optional<DisabledPasses> disabled;
  std::shared_lock lock(switch_mutex, std::defer_lock);
  if (passes == Passes::disabled) {
    disabled.emplace();
  } else {
    lock.lock();
  }
  return std::make_unique<Bridge>(library_, data, seed, std::move(is_rejection));
}

}  // namespace stan
}  // namespace halfturn
