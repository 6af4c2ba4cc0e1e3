// The options of a job, validated and resolved for one image's shape. They tell a back end what to
// store for that image.
#pragma once

#include <array>
#include <texwarp/image_view.hpp>
#include <texwarp/math/task.hpp>
#include <texwarp/options.hpp>
#include <vector>

#include "core/kernel_data.hpp"
#include "core/math/recursive_filter.hpp"

namespace texwarp::detail {

struct Spec {
  /// For `Method::spline` its axes give the stored part of the lattice, halo included.
  Domain domain;
  Method method;
  /// One kernel per axis. The axes past the rank have `nearest`.
  std::array<Kernel, max_rank> kernel;
  /// Taps per axis in the samplers' loops: the largest count of any kernel, rounded up to even.
  int width;
  Triple<Poles> poles;
  ElementType image_type;
  /// float32 or float64.
  ElementType compute_type;
  /// One value for all channels, or one per channel.
  std::vector<double> fill;
  Precision precision;
  Rounding rounding;
  bool clip;
  bool argmax;
  /// `Options::antialias`. A job that cannot antialias must be refused if this is set.
  bool antialias;
  /// The axes that shrink by more than this are low-passed. Infinite if none ever is.
  double antialias_above;
  /// These three are copied from `Conventions`, which describes them.
  bool area = false;
  bool cuts = false;
  double rim_width = 0;
  /// `domain.inside` was set by the caller, instead of being derived from the size.
  bool given_inside = false;
  /// If the image is one tile's window of a larger image, the range of values in the larger one.
  Range known_range = Range::empty();
  /// How many times each axis's kernel is differentiated.
  Triple<int> derivative{};

  [[nodiscard]] bool needs_range() const {
    return method == Method::spline &&
           (clip || rounding == Rounding::truncate || precision == Precision::hardware);
  }
  /// The range of values before any sample is read: `known_range`, plus the fill values if a
  /// boundary is `constant`.
  [[nodiscard]] Range range_of_fill() const;
  [[nodiscard]] bool may_low_pass() const { return is_finite(antialias_above); }
  [[nodiscard]] bool differentiates() const {
    return derivative[0] + derivative[1] + derivative[2] > 0;
  }
  [[nodiscard]] bool is_wide() const { return compute_type == ElementType::float64; }
};

/// An image, or ready-made coefficients that reach `halo` past it.
struct Source {
  Array array;
  Triple<Index> halo;

  /// The axis `stored`, with its indices counted from the start of the array instead of the image.
  [[nodiscard]] Axis axis(int a, const Axis& stored) const {
    return {array.size[a], stored.boundary, stored.first + halo[a], stored.count};
  }
};

/// The boundary that samplers follow, which is never `automatic`.
inline Boundary in_effect(Boundary boundary) {
  return boundary == Boundary::automatic ? Boundary::mirror : boundary;
}

/// float32, or float64 for the types whose values a float cannot hold exactly.
ElementType compute_type_for(ElementType image_type);

struct ImageShape {
  Size size;
  Index channels;
  ElementType type;
  Triple<Index> halo;
};

Spec make_spec(const ImageShape& image, ElementType compute_type, const Options& options);

/// The same spec, for an image of another size.
Spec resized(Spec spec, const Triple<Index>& size);

/// One name such as "bspline3", or a name for each axis if the kernels differ.
std::string kernel_names(const Spec& spec);

template <class T>
Triple<AxisKernel<T>> polynomials_of(const Spec& spec) {
  Triple<AxisKernel<T>> kernels{{polynomials_of<T>(spec.kernel[0], spec.width),
                                 polynomials_of<T>(spec.kernel[1], spec.width),
                                 polynomials_of<T>(spec.kernel[2], spec.width)}};
  for (int a = 0; a < max_rank; ++a) {
    for (int n = 0; n < spec.derivative[a]; ++n) {
      kernels[a] = kernels[a].derivative();
    }
  }
  return kernels;
}

}  // namespace texwarp::detail
