// Involutive Metropolis with Python's functions, a step at a time.
#include "halfturn/involution.hpp"

#include <cstdint>

#include "bindings.hpp"

namespace halfturn::python {
namespace {

struct InvolutiveChain {
  Involution involution;
  Random random;
};

void make_chain(InvolutiveChain* self, std::size_t momentum_dimension, const nb::callable& draw_momentum,
                const nb::callable& energy, const nb::callable& map, std::uint64_t seed) {
  const auto draw = [draw_momentum](std::span<const double> x, std::span<double> p, Random& /*random*/) {
    copy_from(draw_momentum(to_numpy(x)), p);
  };
  const auto measure = [energy](std::span<const double> x, std::span<const double> p) {
    return nb::cast<double>(energy(to_numpy(x), to_numpy(p)));
  };
  const auto apply = [map](std::span<double> x, std::span<double> p) {
    const nb::object image = map(to_numpy(x), to_numpy(p));
    copy_from(image[0], x);
    copy_from(image[1], p);
  };
  new (self) InvolutiveChain{{momentum_dimension, draw, measure, apply}, Random(seed)};
}

}  // namespace

void bind_involution(nb::module_& module) {
  nb::class_<InvolutiveChain>(module, "InvolutiveChain")
      .def("__init__", make_chain)
      .def("error",
           [](InvolutiveChain& self, const Array<double>& x) {
             return involution_error(self.involution, span_of(x), self.random);
           })
      .def("step", [](InvolutiveChain& self, const Array<double>& x) {
        const InvolutiveStep step = involutive_step(self.involution, span_of(x), self.random);
        return std::pair(step.accepted, step.probability);
      });
}

}  // namespace halfturn::python
