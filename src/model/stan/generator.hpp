// The random number generator that a library's generated quantities draw from.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "model/shared_library.hpp"

namespace halfturn::stan {

/// Each draw has its own seed, so that rows depend neither on threads nor on checkpoints. BridgeStan's
/// interface can seed only by construction, which takes Stan's MIXMAX generator about 24 microseconds. Where
/// the generator is known to be that one, its state is overwritten instead.
class Generator {
 public:
  explicit Generator(const SharedLibrary& library);

  /// A handle that is valid until the next call. Seed 0 gives the stream of bs_rng_construct(0), on which the
  /// fingerprints of stored runs depend.
  void* seed(std::uint64_t seed);

 private:
  /// The layout of boost::random::mixmax.
  struct MixmaxState {
    std::array<std::uint64_t, 17> words;
    std::uint64_t sum;
    int counter;
  };

  void construct(std::uint64_t seed);

  void* (*construct_)(unsigned, char**);
  std::unique_ptr<void, void (*)(void*)> handle_;
  std::optional<MixmaxState> initial_state_;
};

/// BridgeStan's seeds have 32 bits.
inline unsigned narrow_seed(std::uint64_t seed) { return static_cast<unsigned>(seed ^ (seed >> 32)); }

}  // namespace halfturn::stan
