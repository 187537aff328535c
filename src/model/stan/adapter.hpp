// The files adapter_*.in, which the build embeds. They are compiled with each Stan program.
#pragma once

#include <string_view>

namespace halfturn::stan {

/// Every library of the compiled engine exports this.
inline constexpr const char* compiled_engine_symbol = "halfturn_compiled_stan_v1";

}  // namespace halfturn::stan

namespace halfturn::stan::adapter {

extern const std::string_view model_header;
extern const std::string_view interface_source;
extern const std::string_view program_source;

}  // namespace halfturn::stan::adapter
