// What the library puts into a sampler for a user's kernel.
#pragma once

#include <texwarp/device/texels.hpp>

namespace texwarp::detail {

/// The properties that identify a sampler's type, apart from its `Value`.
struct SamplerForm {
  Method method;
  int rank;
  /// The tap count, for `Method::spline`.
  int width;
  bool sinc;
  bool antialias = false;
};

/// Floats stay floats, since doubles are slow on most GPUs; all else becomes double.
template <int Rank, class... Coordinates>
TEXWARP_INLINE auto point_of(Coordinates... position) {
  static_assert(sizeof...(Coordinates) == Rank, "a sampler takes a coordinate for each axis");
  if constexpr ((is_same<Coordinates, float> && ...)) {
    return Triple<float>{{position...}};
  } else {
    return Triple<double>{{static_cast<double>(position)...}};
  }
}

/// The data that a sampler carries by value, which is enough for most positions. The rest is in
/// device memory, at `resident`.
struct SplineHead {
  /// A `cuda::Sampling`.
  const void* resident;
  cuda::Texels texels;
  /// As in `QuickAxis`, with the range rounded inward.
  float low[max_rank];
  float high[max_rank];
  int to_first[max_rank];
  float shift;
  int channel;
  bool clip;
  /// Whether all axes use the same kernel. If not, `SplineState::power` does not apply, and the
  /// general sampler does all the work.
  bool one_kernel;
};

/// The degree of the polynomials that a sampler carries.
template <class T>
TEXWARP_INLINE constexpr int carried_degree(int width, bool sinc) {
  return sinc ? max_degree<T> : width - 1;
}

template <class T, int Width, bool Sinc>
struct SplineState {
  SplineHead head;
  /// As in `AxisKernel`, for all axes.
  T power[carried_degree<T>(Width, Sinc) + 1][Width];
};

struct ImageState {
  /// A `DiscreteTask`, or a `cuda::Antialiasing`.
  const void* resident;
  Index channel;
};

}  // namespace texwarp::detail
