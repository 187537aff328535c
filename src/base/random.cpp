// Seeding by SplitMix64, and normal draws by Marsaglia and Tsang's ziggurat.
#include "halfturn/random.hpp"

namespace halfturn {
namespace {

constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

std::uint64_t scramble(std::uint64_t z) {
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

double bell(double x) { return std::exp(-0.5 * x * x); }

/// Layers of equal area under the bell. Layer i spans [0, edge[i]]; the lowest includes the tail.
struct Ziggurat {
  static constexpr std::size_t layers = 256;
  static constexpr double tail_start = 3.6541528853610088;
  static constexpr double area = 0.004928673233974658;

  Ziggurat() {
    edge[0] = area / bell(tail_start);
    edge[1] = tail_start;
    for (std::size_t i = 1; i + 1 < layers; ++i) {
      edge[i + 1] = std::sqrt(-2 * std::log(area / edge[i] + bell(edge[i])));
    }
    for (std::size_t i = 0; i <= layers; ++i) height[i] = bell(edge[i]);
  }

  std::array<double, layers + 1> edge{};
  std::array<double, layers + 1> height{};
};

const Ziggurat& ziggurat() {
  static const Ziggurat table;
  return table;
}

}  // namespace

std::uint64_t make_key(std::uint64_t seed, std::uint64_t stream, std::uint64_t counter) {
  return scramble(scramble(scramble(seed + golden_ratio) + golden_ratio * stream) + golden_ratio * counter);
}

Random::Random(std::uint64_t key) {
  for (auto& word : state_) word = scramble(key += golden_ratio);
}

/// Decides a point outside its layer's core. Returns NaN if the point is rejected.
double Random::normal_from_edge(std::size_t layer, double x) {
  if (layer == 0) {
    double excess = 0;
    do {
      excess = exponential() / Ziggurat::tail_start;
    } while (2 * exponential() < excess * excess);
    return std::copysign(Ziggurat::tail_start + excess, x);
  }
  const auto& height = ziggurat().height;
  return uniform(height[layer], height[layer + 1]) < bell(x) ? x : NAN;
}

void Random::fill_normal(std::span<double> values) {
  const auto& edge = ziggurat().edge;
  for (double& value : values) {
    do {
      const std::uint64_t word = bits();
      const std::size_t layer = word % Ziggurat::layers;
      value = static_cast<double>(static_cast<std::int64_t>(word) >> 11) * 0x1p-52 * edge[layer];
      if (std::abs(value) < edge[layer + 1]) break;
      value = normal_from_edge(layer, value);
    } while (std::isnan(value));
  }
}

double Random::normal() {
  double value = 0;
  fill_normal({&value, 1});
  return value;
}

}  // namespace halfturn
