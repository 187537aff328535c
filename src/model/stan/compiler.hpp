// The compiled engine: a program built by Stan's own stanc and Stan Math, behind BridgeStan's interface.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "model/stan/cmdstan.hpp"
#include "model/stan/source.hpp"

namespace halfturn::stan {

/// The program's C++. Throws InputError with stanc's whole message.
std::string translate_to_cpp(const CmdStan& cmdstan, const Source& source);

/// The shared library for that C++, from the cache. If it must be built, `announce` is called first. Throws
/// InputError with the compiler's message.
std::filesystem::path get_compiled_library(const CmdStan& cmdstan, const std::string& cpp,
                                           const std::function<void()>& announce);

}  // namespace halfturn::stan
