// What a back end is to store for an image: the options, checked and worked out for its shape.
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
  /// `nearest` past the rank.
  std::array<Kernel, max_rank> kernel;
  /// Taps an axis in the samplers' loops: the most of any kernel, made even.
  int width;
  Triple<Poles> poles;
  ElementType image_type;
  /// float32 or float64.
  ElementType compute_type;
  /// One, or one a channel.
  std::vector<double> fill;
  Precision precision;
  Rounding rounding;
  bool clip;
  bool argmax;
  /// `Options::antialias`, which a job that cannot follow it must refuse.
  bool antialias;
  /// The axes that shrink by more than this are low-passed. Infinite if none ever is.
  double antialias_above;
  /// As in `Conventions`.
  bool area = false;
  bool cuts = false;
  double rim_width = 0;
  /// `domain.inside` was given, and does not follow from the size.
  bool given_inside = false;
  /// For the window of a tile, the range of the whole signal.
  Range known_range = Range::empty();
  /// How many times each axis's kernel is differentiated.
  Triple<int> derivative{};

  [[nodiscard]] bool needs_range() const {
    return method == Method::spline &&
           (clip || rounding == Rounding::truncate || precision == Precision::hardware);
  }
  /// The range of the signal before any sample is seen: what is known, and the fill values if a
  /// boundary uses them.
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

  /// `stored`, counted from the start of the array instead of the image.
  [[nodiscard]] Axis axis(int a, const Axis& stored) const {
    return {array.size[a], stored.boundary, stored.first + halo[a], stored.count};
  }
};

/// The boundary that samplers follow, which is never `automatic`.
inline Boundary in_effect(Boundary boundary) {
  return boundary == Boundary::automatic ? Boundary::mirror : boundary;
}

/// float64 for the types that a float cannot hold.
ElementType compute_type_for(ElementType image_type);

struct ImageShape {
  Size size;
  Index channels;
  ElementType type;
  Triple<Index> halo;
};

Spec make_spec(const ImageShape& image, ElementType compute_type, const Options& options);

/// The spec of an image of another size.
Spec resized(Spec spec, const Triple<Index>& size);

/// "bspline3", or a name an axis if they differ.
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
