// Random numbers keyed by seed, chain and iteration, so that no generator's state needs saving.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

namespace halfturn {

/// Hashes three numbers into one key.
std::uint64_t make_key(std::uint64_t seed, std::uint64_t stream, std::uint64_t counter);

/// The generator xoshiro256++. The distributions are ours because the standard library's differ between
/// implementations and its normal is several times slower.
class Random {
 public:
  explicit Random(std::uint64_t key = 0);

  std::uint64_t bits() {
    auto& s = state_;
    const std::uint64_t result = std::rotl(s[0] + s[3], 23) + s[0];
    const std::uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = std::rotl(s[3], 45);
    return result;
  }

  /// Uniform on the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  double exponential() { return -std::log(uniform()); }
  double normal();
  void fill_normal(std::span<double> values);

 private:
  double normal_from_edge(std::size_t layer, double x);

  std::array<std::uint64_t, 4> state_{};
};

}  // namespace halfturn
