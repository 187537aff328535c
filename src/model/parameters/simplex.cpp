// The isometric log-ratio transform onto the simplex (Egozcue et al. 2003), which treats all values alike.
#include "model/parameters/shaped.hpp"

namespace halfturn {
namespace {

// values = softmax(H x). Column k of the Helmert basis H, for k = 1 ... size - 1, is k ones and then -k,
// over sqrt(k (k + 1)); running sums apply it in linear time.
double column_scale(double k) { return 1 / std::sqrt(k * (k + 1)); }

/// result = H' v, where v(i) gives each entry.
template <class Entry>
void apply_transpose(const Entry& v, std::span<double> result) {
  double sum = v(0);
  for (std::size_t k = 1; k <= result.size(); ++k) {
    const double next = v(k);
    result[k - 1] = (sum - k * next) * column_scale(k);
    sum += next;
  }
}

class Simplex : public ShapedTransform {
 public:
  explicit Simplex(std::size_t size) : ShapedTransform({size}, size - 1) {}

  /// The Jacobian determinant is sqrt(size) times the product of the values, and H x sums to 0.
  double constrain(Input x, Output values) const override {
    double later = 0;
    for (std::size_t k = x.size(); k > 0; --k) {
      const double weight = x[k - 1] * column_scale(k);
      values[k] = later - k * weight;
      later += weight;
    }
    values[0] = later;
    const double largest = std::ranges::max(values);
    double total = 0;
    for (double& value : values) total += value = std::exp(value - largest);
    for (double& value : values) value /= total;
    const double size = values.size();
    return std::log(size) / 2 - size * (largest + std::log(total));
  }

  void pull_back(Input /*x*/, Input values, Input value_gradient, Output gradient) const override {
    double shift = values.size();
    for (std::size_t i = 0; i < values.size(); ++i) shift += values[i] * value_gradient[i];
    apply_transpose([&](std::size_t i) { return values[i] * (value_gradient[i] - shift); }, gradient);
  }

  void unconstrain(Input values, Output x) const override {
    apply_transpose([&](std::size_t i) { return std::log(values[i]); }, x);
  }
};

}  // namespace

Constraint simplex(std::size_t size) { return std::make_shared<Simplex>(size); }

}  // namespace halfturn
