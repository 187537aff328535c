// The chains' power spectra are added, so that one inverse transform serves them all.
#include "analysis/lag_products.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <unsupported/Eigen/FFT>

namespace halfturn::analysis {

std::vector<double> lag_products(std::span<const double> values, std::size_t length, std::size_t stride) {
  const std::size_t padded = std::bit_ceil(2 * length);
  Eigen::FFT<double> transform;
  transform.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  std::vector<double> signal(padded);
  std::vector<std::complex<double>> spectrum(padded / 2 + 1);
  std::vector<std::complex<double>> power(spectrum.size());
  for (std::size_t first = 0; first < values.size(); first += stride) {
    std::ranges::copy(values.subspan(first, length), signal.begin());
    transform.fwd(spectrum.data(), signal.data(), padded);
    for (std::size_t k = 0; k < power.size(); ++k) power[k] += std::norm(spectrum[k]);
  }
  transform.inv(signal.data(), power.data(), padded);
  signal.resize(length);
  return signal;
}

}  // namespace halfturn::analysis
