#pragma once

#include <texwarp/cubic_spline.hpp>

namespace texwarp {

/// Many cubic splines, each with knots of its own, in one table that one launch evaluates. It is
/// copied, shared and destroyed as a `CubicSpline` is.
class TEXWARP_API SplineSet {
 public:
  /// As for a `CubicSpline` of one channel.
  struct Member {
    ImageView knots;
    ImageView values;
    /// By default those of the options.
    std::optional<SplineEnds> ends{};
  };

  /// Spline `i` writes column `targets[i]` of the output, or column `i` if `targets` is empty.
  explicit SplineSet(const std::vector<Member>& members, const std::vector<Index>& targets = {},
                     const SplineOptions& options = {});

  /// `queries` has one channel, which all splines share, or one for each spline. `values` has its
  /// size and at least `columns()` channels; those that no spline writes stay as they are.
  void sample(const ImageView& queries, const ImageView& values, const SplineCall& call = {}) const;

  /// See `CubicSpline`.
  template <class T>
  [[nodiscard]] SplineSetSampler<T> sampler() const;
  [[nodiscard]] std::vector<double> knots(Index spline) const;
  [[nodiscard]] std::vector<double> coefficients(Index spline) const;

  [[nodiscard]] Index size() const;
  /// One more than the largest target.
  [[nodiscard]] Index columns() const;
  [[nodiscard]] ElementType type() const;

 private:
  std::shared_ptr<const detail::Splines> splines_;
};

}  // namespace texwarp
