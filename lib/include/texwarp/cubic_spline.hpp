#pragma once

#include <memory>
#include <texwarp/device/spline_samplers.hpp>
#include <texwarp/image_view.hpp>
#include <texwarp/spline_options.hpp>
#include <vector>

namespace texwarp {

namespace detail {
class Splines;
}

/// A 1-D cubic spline through values at knots, which may be unevenly spaced.
///
/// It keeps no reference to its arguments, and never changes: copies share one table of
/// coefficients, and all members are thread-safe. It may be destroyed while its work is still
/// queued on a GPU.
class TEXWARP_API CubicSpline {
 public:
  /// Fits the spline. `knots` and `values` are 1-D and have the same length, 2 or more; `values`
  /// may have several channels. The knots may come in any order, but must be finite and distinct.
  CubicSpline(const ImageView& knots, const ImageView& values, const SplineOptions& options = {});

  /// Evaluates the spline at `queries`. `values` has the size of `queries` and the channels of the
  /// spline. Both may be of any type, in host or device memory, and may be the same array.
  void sample(const ImageView& queries, const ImageView& values, const SplineCall& call = {}) const;

  /// Returns a sampler to pass to your own CUDA kernel. It is valid on the spline's GPU, which for
  /// the device `auto` is the current one. `T` must match `type()`. After this call, destroying the
  /// last copy of the spline waits for that GPU.
  template <class T>
  [[nodiscard]] SplineSampler<T> sampler() const;

  /// The knots in increasing order, like `x` of SciPy's `PPoly`.
  [[nodiscard]] std::vector<double> knots() const;
  /// The polynomial coefficients, like `c` of SciPy's `PPoly` but flattened: entry
  /// `[k][i][channel]` multiplies `(x - knots[i])^(3 - k)`.
  [[nodiscard]] std::vector<double> coefficients() const;

  [[nodiscard]] Index channels() const;
  /// The type in which the spline is stored and evaluated: float32 or float64.
  [[nodiscard]] ElementType type() const;

 private:
  std::shared_ptr<const detail::Splines> splines_;
};

}  // namespace texwarp
