// Shared declarations of the extension module `texwarp._core`. It takes raw addresses of arrays,
// which the Python code has checked and keeps alive. It converts NumPy's axis order (x last) to the
// library's (x first).
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstdint>
#include <texwarp/texwarp.hpp>
#include <vector>

namespace texwarp::python {

namespace nb = nanobind;
using Address = std::uintptr_t;
using Doubles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
using Lengths = nb::typed<nb::tuple, Index, nb::ellipsis>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class Pointer>
Pointer pointer_at(Address address) {
  return reinterpret_cast<Pointer>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// The last argument of a job: its CUDA stream, and the Python function that allocates its scratch
/// memory, or None. The Python code keeps that function alive, so no reference is counted here and
/// options can be copied and destroyed without the GIL.
using Context = std::pair<Address, nb::handle>;

inline Stream stream_of(const Context& context) { return pointer_at<Stream>(context.first); }
Options in_context(Options options, const Context& context);

/// A function for `Options::progress` that throws what Python's signal handlers raise.
bool check_signals(double done);
void watch_main_thread();

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

template <class Objects>
nb::bytes bytes_of(const Objects& objects) {
  return nb::bytes(objects.data(), objects.size() * sizeof(*objects.data()));
}

/// Reverses per-axis values from NumPy's order to the library's. Axes past the rank get `rest`.
template <class T>
std::array<T, max_rank> x_first(const std::vector<T>& values, T rest = {}) {
  std::array<T, max_rank> reversed{rest, rest, rest};
  std::copy_n(values.rbegin(), std::min<Index>(std::ssize(values), max_rank), reversed.begin());
  return reversed;
}

inline Size size_from(const std::vector<Index>& shape) {
  return Size::of_rank(static_cast<int>(shape.size()), x_first(shape));
}

/// Reverses the channels of a view of vectors, so that the x component comes first. No data moves.
ImageView with_x_first(ImageView vectors);

/// `table` has one axis, and a channel for each coordinate.
Points points_of(const ImageView& table, bool indices);

/// Raises the class of that name in `texwarp._errors`.
[[noreturn]] void raise(const char* type, const nb::str& message);

void bind_arrays(nb::module_& module);
void bind_gradients(nb::module_& module);
void bind_jobs(nb::module_& module);
void bind_options(nb::module_& module);
void bind_peers(nb::module_& module);
void bind_chunks(nb::module_& module);
void bind_splines(nb::module_& module);
void bind_transforms(nb::module_& module);

}  // namespace texwarp::python
