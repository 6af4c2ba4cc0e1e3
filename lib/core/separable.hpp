// Plans the jobs that run as 1-D passes: axis-aligned grids, and smoothing before a shrink.
#pragma once

#include <optional>

#include "core/arrays.hpp"
#include "core/math/pass.hpp"
#include "core/spec.hpp"

namespace texwarp::detail {

struct Separable {
  /// One for each axis of the input.
  Triple<Pass> pass;
  /// The axis of the output that each pass makes.
  Triple<int> output_axis;
  /// An axis is antialiased, so no other sampler gives this result.
  bool required;

  /// Reorders the task's output axes to match the input's, so that its matrix becomes diagonal.
  void align(Task& task) const;
};

/// Sets the `begin` and `count` of `pass` from its other members.
void find_touched(Pass& pass);

/// Returns nothing unless `affine` is axis-aligned. Its columns past the output's rank must be 0.
std::optional<Separable> plan_separable(const Spec& spec, const AffineMap& affine,
                                        const Triple<Index>& output_size);

/// Gaussian passes whose output, with the axes of `domain`, stands in for the coefficients.
struct Smoothing {
  Separable passes;
  Domain domain;
  /// The map from output to input that the smoothing was planned for.
  AffineMap affine;

  [[nodiscard]] Array shape(const Spec& spec, Index images = 1) const {
    return planar_array(spec.compute_type, domain.stored_size(), domain.channels * images);
  }
};

/// Returns nothing unless `affine` shrinks an axis by more than `spec.antialias_above`.
std::optional<Smoothing> plan_smoothing(const Spec& spec, const AffineMap& affine);

/// Whether the Gaussian would be so wide that the padding of the image outweighs the image, and its
/// cost would grow with the cube of the shrink. False if one axis shrinks far less than another,
/// since the pyramid might blur it.
bool prefers_pyramid(const Spec& spec, const AffineMap& affine);

/// The kernel from which a pass's table is computed. A stretched sinc is left unnormalised, because
/// the table's weights are normalised after stretching.
template <class T>
AxisKernel<T> pass_kernel(const Spec& spec, Pass::Shape shape, int axis) {
  const Kernel& kernel = spec.kernel[axis];
  const bool raw = shape == Pass::Shape::stretched && kernel.family() == Kernel::Family::sinc;
  return polynomials_of<T>(
      raw ? Kernel::sinc(kernel.window(), kernel.taps() / 2, Normalisation::none) : kernel,
      spec.width);
}

}  // namespace texwarp::detail
