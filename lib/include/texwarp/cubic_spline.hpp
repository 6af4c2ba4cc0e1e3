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

/// The cubic spline through values at uneven knots. It keeps nothing of its arguments, and never
/// changes: copies share one table, and all members are thread-safe. It may be destroyed while its
/// work is still queued.
class TEXWARP_API CubicSpline {
 public:
  /// Both are 1-D and of one length, 2 or more; `values` may have channels. The knots may come in
  /// any order, but must be finite and distinct.
  CubicSpline(const ImageView& knots, const ImageView& values, const SplineOptions& options = {});

  /// `values` has the size of `queries` and the channels of the spline. Both may be of any type, in
  /// host or device memory, and may be the same array.
  void sample(const ImageView& queries, const ImageView& values, const SplineCall& call = {}) const;

  /// An argument for a CUDA kernel on the spline's GPU, which under `auto` is the current one. `T`
  /// must be the spline's type. The last copy of the spline then waits for that GPU as it goes.
  template <class T>
  [[nodiscard]] SplineSampler<T> sampler() const;

  /// In rising order: `x` of SciPy's `PPoly`.
  [[nodiscard]] std::vector<double> knots() const;
  /// `c` of SciPy's `PPoly`: `[k][i][channel]` multiplies `(x - knots[i])^(3 - k)`.
  [[nodiscard]] std::vector<double> coefficients() const;

  [[nodiscard]] Index channels() const;
  [[nodiscard]] ElementType type() const;

 private:
  std::shared_ptr<const detail::Splines> splines_;
};

}  // namespace texwarp
