// What the files of the extension module share: arrays, attributes, and the parts of the module.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>

#include "halfturn/error.hpp"
#include "halfturn/message.hpp"

namespace halfturn::python {

namespace nb = nanobind;

template <class Value>
using Array = nb::ndarray<Value, nb::c_contig, nb::device::cpu>;

template <class Value>
std::span<Value> span_of(const Array<Value>& array) {
  return {array.data(), array.size()};
}

/// A copy, since users' functions and tracebacks may keep their arguments.
inline nb::object to_numpy(std::span<const double> values, std::initializer_list<std::size_t> shape) {
  return nb::ndarray<nb::numpy, const double>(values.data(), shape).cast(nb::rv_policy::copy);
}

inline nb::object to_numpy(std::span<const double> values) { return to_numpy(values, {values.size()}); }

/// The Python layer names wrong shapes for users; this check only keeps memory safe.
inline void copy_from(nb::handle array, std::span<double> target) {
  const auto source = nb::cast<Array<const double>>(array);
  if (source.size() != target.size()) throw InputError("A function returned an array of the wrong size.");
  std::ranges::copy(span_of(source), target.begin());
}

/// Throws InputError, with the name, for a value of the wrong type.
template <class Value>
Value convert(nb::handle value, const char* name, const char* expected) {
  Value converted{};
  if (nb::try_cast(value, converted)) return converted;
  throw InputError("'" + std::string(name) + "' must be " + expected + ", not " + nb::repr(value).c_str() +
                   ".");
}

/// A list of (code, text) tuples.
inline nb::list convert_messages(std::span<const Message> messages) {
  nb::list pairs;
  for (const Message& message : messages) pairs.append(nb::make_tuple(message.code, std::string(message)));
  return pairs;
}

void bind_models(nb::module_& module);
void bind_xla_loop(nb::module_& module);
void bind_regression(nb::module_& module);
void bind_fit(nb::module_& module);
void bind_prediction(nb::module_& module);
void bind_sampling(nb::module_& module);
void bind_involution(nb::module_& module);
void bind_papers(nb::module_& module);

}  // namespace halfturn::python
