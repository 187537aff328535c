// Any non-zero vector of residues is a valid state of MIXMAX.
#include "model/stan/generator.hpp"

#include <algorithm>
#include <cstring>

#include "halfturn/error.hpp"
#include "halfturn/random.hpp"
#include "model/stan/adapter.hpp"

namespace halfturn::stan {
namespace {

constexpr std::uint64_t modulus = (std::uint64_t{1} << 61) - 1;

std::uint64_t sum_residues(std::span<const std::uint64_t> words) {
  std::uint64_t sum = 0;
  for (const std::uint64_t word : words) sum = (sum + word % modulus) % modulus;
  return sum;
}

}  // namespace

Generator::Generator(const SharedLibrary& library)
    : construct_(library.function<void*(unsigned, char**)>("bs_rng_construct")),
      handle_(nullptr, library.function<void(void*)>("bs_rng_destruct")) {
  construct(0);
  if (!library.has(compiled_engine_symbol) && !library.has("stanli_build_id")) return;
  // The state's own checksum confirms the layout.
  MixmaxState state{};
  std::memcpy(&state, handle_.get(), sizeof state);
  if (state.counter == 1 && state.sum != 0 && state.sum % modulus == sum_residues(state.words))
    initial_state_ = state;
}

void* Generator::seed(std::uint64_t seed) {
  if (!initial_state_) {
    construct(seed);
    return handle_.get();
  }
  MixmaxState state = *initial_state_;
  if (seed != 0) {
    Random random(seed);
    std::ranges::generate(state.words, [&] { return random.bits() % modulus; });
    state.sum = sum_residues(state.words);
  }
  std::memcpy(handle_.get(), &state, sizeof state);
  return handle_.get();
}

void Generator::construct(std::uint64_t seed) {
  char* message = nullptr;
  handle_.reset(construct_(narrow_seed(seed), &message));
  if (!handle_) throw SamplingError(message ? message : "The model's library cannot construct a generator.");
}

}  // namespace halfturn::stan
