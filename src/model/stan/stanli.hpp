// stanli, whose one runtime library runs any Stan program that it knows, through BridgeStan's interface.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "model/shared_library.hpp"
#include "model/stan/bridge.hpp"
#include "model/stan/hazards.hpp"
#include "model/stan/source.hpp"

namespace halfturn::stan {

/// Whether stanli's optimization passes run. Only StanliSeries::switchable can disable them.
enum class Passes { enabled, disabled };

class Stanli {
 public:
  /// Uses find_stanli() if `runtime` is empty. Throws InputError, with the command that installs stanli.
  explicit Stanli(const std::filesystem::path& runtime);

  const SharedLibrary& get_library() const { return library_; }
  StanliSeries get_series() const { return series_; }

  /// The member of the data's JSON object through which the runtime takes a program. Throws InputError with
  /// stanc's whole message.
  std::string translate(const Source& source) const;

  /// `data` must hold that member. Throws InputError with stanli's message.
  std::unique_ptr<Bridge> construct(const std::string& data, std::uint64_t seed, IsRejection is_rejection,
                                    Passes passes) const;

 private:
  SharedLibrary library_;
  StanliSeries series_;
};

}  // namespace halfturn::stan
