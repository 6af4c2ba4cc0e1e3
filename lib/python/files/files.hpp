// Shared declarations of `texwarp._files`, the extension module behind texwarp.io. Arrays from
// Python are dense, with the axes frame, z, y, x and channel. A grid's matrix maps x, y and z
// indices to LPS millimetres.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "io/job/whole.hpp"
#include "io/transforms/transform_chain.hpp"

namespace texwarp::python {

namespace nb = nanobind;
using Samples = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu, nb::ndim<5>>;
using Rows = std::array<std::array<double, 4>, max_rank>;

Rows rows_of(const Geometry& grid);
Geometry grid_of(const Samples& samples, int rank, const Rows& rows);
ElementType type_of(const Samples& samples);

/// A NumPy array that keeps `owner` alive. The view may have any strides.
nb::object array_of(const ImageView& view, std::shared_ptr<const void> owner);

/// Returns the pair (header, NumPy array). The header does not point to the samples.
nb::tuple to_python(io::WholeImage image, const io::Format& format);

/// One step of a transform: the name of its Python class, its field (none for an affine), its rank,
/// and the matrix of the affine or of the field's grid.
using StepParts = std::tuple<std::string, std::optional<Samples>, int, Rows>;
/// The result points into the steps' arrays, so they must outlive it.
Transform transform_of(const std::vector<StepParts>& steps);
nb::list steps_to_python(const std::shared_ptr<const io::TransformChain>& chain);

void bind_images(nb::module_& module);

}  // namespace texwarp::python
