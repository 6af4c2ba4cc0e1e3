#pragma once

#include <string>
#include <string_view>
#include <texwarp/detail/export.hpp>
#include <texwarp/math/enums.hpp>

namespace texwarp {

/// The window of a windowed sinc of radius R, at u = x / R.
enum class Window {
  lanczos,   ///< sinc(u)
  hamming,   ///< 0.54 + 0.46 cos(pi u)
  cosine,    ///< cos(pi u / 2)
  welch,     ///< 1 - u^2
  blackman,  ///< 0.42 + 0.5 cos(pi u) + 0.08 cos(2 pi u)
};

enum class Normalisation {
  unit_sum,  ///< The weights sum to 1, so that a constant image stays constant.
  none,      ///< The plain windowed sinc, as in ITK.
};

/// An interpolation kernel. The default is the cubic B-spline.
class TEXWARP_API Kernel {
 public:
  enum class Family { bspline, keys, mitchell, sinc, label, gaussian, multi_label };

  Kernel() = default;

  /// Carries values bit for bit; ties go up.
  static Kernel nearest() { return bspline(0); }
  static Kernel linear() { return bspline(1); }
  /// Order 0 to 5. From order 2 the image is prefiltered, so that the spline meets the samples.
  static Kernel bspline(int order = 3);
  /// Cubic convolution. -0.75 is OpenCV's bicubic.
  static Kernel keys(double a = -0.75);
  static Kernel catmull_rom() { return keys(-0.5); }
  /// Mitchell and Netravali's cubic with B = C = 1/3. It smooths: it does not meet the samples.
  static Kernel mitchell();
  /// Radius 2 to 5.
  static Kernel sinc(Window window, int radius = 3,
                     Normalisation normalisation = Normalisation::unit_sum);
  static Kernel lanczos(int radius = 3, Normalisation normalisation = Normalisation::unit_sum) {
    return sinc(Window::lanczos, radius, normalisation);
  }
  /// The id with the largest linearly interpolated share. A tie goes to the nearest sample's.
  /// Other axes may have `nearest`, as suits thick slices.
  static Kernel label();
  /// ITK's smoothing interpolator: the mean of the samples within `alpha * sigma`, each weighted by
  /// the Gaussian's integral over its voxel. `sigma` is in samples. It reads only the image itself,
  /// whatever the boundary, and must be used on all axes or none.
  static Kernel gaussian(double sigma = 1, double alpha = 1);
  /// The id with the largest share of those weights. A tie goes to the nearest sample's.
  static Kernel multi_label(double sigma = 1, double alpha = 4);
  /// This kernel, which is `label` or `multi_label`, with another rule for ties.
  [[nodiscard]] Kernel with_ties(LabelTies ties) const;

  /// `nearest`, `linear`, `bspline2` ... `bspline5`, `cubic`, `keys`, `bicubic`, `catmull-rom`,
  /// `mitchell`, `label`, or a window and a radius (3 if left out): `lanczos4`, `hamming`. Also
  /// `keys(-0.6)`, `lanczos3-unnormalised`, `gaussian`, `multi-label` and `gaussian(SIGMA:ALPHA)`.
  /// `label-smallest` and `multi-label-smallest` have `LabelTies::smallest`.
  static Kernel named(std::string_view name);
  /// A name that `named` takes.
  [[nodiscard]] std::string name() const;

  [[nodiscard]] Family family() const { return family_; }
  /// The samples that one axis reads: order + 1 for a B-spline, twice the radius for a sinc.
  [[nodiscard]] int taps() const { return taps_; }
  /// Of `Family::keys`.
  [[nodiscard]] double a() const { return a_; }
  /// Of `Family::gaussian` and `Family::multi_label`.
  [[nodiscard]] double sigma() const { return sigma_; }
  [[nodiscard]] double alpha() const { return a_; }
  /// Of `Family::sinc`.
  [[nodiscard]] Window window() const { return window_; }
  [[nodiscard]] Normalisation normalisation() const { return normalisation_; }
  /// Of `Family::label` and `Family::multi_label`.
  [[nodiscard]] LabelTies ties() const { return ties_; }

  friend bool operator==(const Kernel& l, const Kernel& r) {
    return l.family_ == r.family_ && l.taps_ == r.taps_ && l.a_ == r.a_ && l.sigma_ == r.sigma_ &&
           l.window_ == r.window_ && l.normalisation_ == r.normalisation_ && l.ties_ == r.ties_;
  }
  friend bool operator!=(const Kernel& l, const Kernel& r) { return !(l == r); }

 private:
  Kernel(Family family, int taps) : family_(family), taps_(taps) {}

  static Kernel smoothing(Family family, double sigma, double alpha);

  Family family_ = Family::bspline;
  int taps_ = 4;
  double a_ = 0;
  double sigma_ = 0;
  Window window_ = Window::lanczos;
  Normalisation normalisation_ = Normalisation::unit_sum;
  LabelTies ties_ = LabelTies::nearest;
};

}  // namespace texwarp
