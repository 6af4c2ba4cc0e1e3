#pragma once

#include <texwarp/cubic_spline.hpp>

namespace texwarp {

/// Many cubic splines, each with its own knots, which one GPU launch can evaluate together. The
/// rules for copying, threads and destruction are those of `CubicSpline`.
class TEXWARP_API SplineSet {
 public:
  /// The knots and values of one spline, as for a `CubicSpline` with one channel.
  struct Member {
    ImageView knots;
    ImageView values;
    /// The end conditions. The default is `SplineOptions::ends`.
    std::optional<SplineEnds> ends{};
  };

  /// Fits the splines. Spline `i` writes column (that is, channel) `targets[i]` of the output, or
  /// column `i` if `targets` is empty.
  explicit SplineSet(const std::vector<Member>& members, const std::vector<Index>& targets = {},
                     const SplineOptions& options = {});

  /// Evaluates all splines. `queries` has either one channel, which all splines share, or one for
  /// each spline. `values` has the size of `queries` and at least `columns()` channels. Channels
  /// that no spline writes are left unchanged.
  void sample(const ImageView& queries, const ImageView& values, const SplineCall& call = {}) const;

  /// Returns a sampler for your own CUDA kernel, under the rules of `CubicSpline::sampler`.
  template <class T>
  [[nodiscard]] SplineSetSampler<T> sampler() const;
  /// As `CubicSpline::knots`, for one spline.
  [[nodiscard]] std::vector<double> knots(Index spline) const;
  /// As `CubicSpline::coefficients`, for one spline.
  [[nodiscard]] std::vector<double> coefficients(Index spline) const;

  /// The number of splines.
  [[nodiscard]] Index size() const;
  /// The number of channels that an output needs: the largest target plus 1.
  [[nodiscard]] Index columns() const;
  [[nodiscard]] ElementType type() const;

 private:
  std::shared_ptr<const detail::Splines> splines_;
};

}  // namespace texwarp
