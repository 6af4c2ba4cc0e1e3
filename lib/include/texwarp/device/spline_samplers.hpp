// Samplers of 1-D splines, for users' own CUDA kernels. Pass them by value. They are valid while
// the spline or the set that made them exists. Channel and spline numbers are not checked.
#pragma once

#include <texwarp/device/opaque.hpp>
#include <texwarp/math/curve.hpp>

namespace texwarp {

/// Evaluates a spline in device code. Get one from `CubicSpline::sampler<T>()`.
template <class T>
class SplineSampler {
 public:
#if defined(__CUDACC__)
  __device__ T operator()(T x, int channel = 0) const { return at(x, channel, 0); }
  __device__ T derivative(T x, int channel = 0) const { return at(x, channel, 1); }
  __device__ T second_derivative(T x, int channel = 0) const { return at(x, channel, 2); }
#endif
  [[nodiscard]] TEXWARP_INLINE int channels() const { return state_.get().curve.channels; }

 private:
  friend class CubicSpline;
  struct State {
    const char* table;
    detail::Curve<T> curve;
  };

  [[nodiscard]] TEXWARP_INLINE T at(T x, int channel, int order) const {
    const State state = state_.get();
    return state.curve.at(state.table, x, channel, order);
  }

  detail::Opaque<State> state_;
};

/// Evaluates the splines of a set in device code. Get one from `SplineSet::sampler<T>()`. Splines
/// are numbered in the order in which they were given.
template <class T>
class SplineSetSampler {
 public:
#if defined(__CUDACC__)
  __device__ T operator()(int spline, T x) const { return at(spline, x, 0); }
  __device__ T derivative(int spline, T x) const { return at(spline, x, 1); }
  __device__ T second_derivative(int spline, T x) const { return at(spline, x, 2); }
  /// The output column that the set gives this spline.
  __device__ int target(int spline) const { return static_cast<int>(curve(spline).target); }
#endif
  [[nodiscard]] TEXWARP_INLINE int size() const { return static_cast<int>(state_.get().size); }

 private:
  friend class SplineSet;
  struct State {
    const char* table;
    Index size;
  };

  [[nodiscard]] TEXWARP_INLINE const detail::Curve<T>& curve(int spline) const {
    return reinterpret_cast<const detail::Curve<T>*>(state_.get().table)[spline];
  }
  [[nodiscard]] TEXWARP_INLINE T at(int spline, T x, int order) const {
    return curve(spline).at(state_.get().table, x, 0, order);
  }

  detail::Opaque<State> state_;
};

}  // namespace texwarp
