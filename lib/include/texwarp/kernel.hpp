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

/// Whether the weights of a windowed sinc are rescaled.
enum class Normalisation {
  unit_sum,  ///< The weights sum to 1, so that a constant image stays constant.
  none,      ///< The plain windowed sinc, as in ITK.
};

/// An interpolation kernel. The default is the cubic B-spline.
class TEXWARP_API Kernel {
 public:
  enum class Family { bspline, keys, mitchell, sinc, label, gaussian, multi_label };

  Kernel() = default;

  /// Copies the nearest sample bit for bit. Halfway between two, it takes the higher index.
  static Kernel nearest() { return bspline(0); }
  static Kernel linear() { return bspline(1); }
  /// The B-spline of order 0 to 5. From order 2 the image is prefiltered, so that the spline passes
  /// through the samples.
  static Kernel bspline(int order = 3);
  /// Keys' cubic convolution. With `a` = -0.75 it is OpenCV's bicubic.
  static Kernel keys(double a = -0.75);
  static Kernel catmull_rom() { return keys(-0.5); }
  /// Mitchell and Netravali's cubic with B = C = 1/3. It smooths the image, so it does not pass
  /// through the samples.
  static Kernel mitchell();
  /// A windowed sinc with a radius of 2 to 5 samples.
  static Kernel sinc(Window window, int radius = 3,
                     Normalisation normalisation = Normalisation::unit_sum);
  static Kernel lanczos(int radius = 3, Normalisation normalisation = Normalisation::unit_sum) {
    return sinc(Window::lanczos, radius, normalisation);
  }
  /// For label maps: each neighbouring sample votes for its id with its linear weight, and the
  /// largest total wins. The nearest sample that holds one of the tied ids breaks a tie. Some axes
  /// may use `nearest` instead, which suits thick slices.
  static Kernel label();
  /// ITK's Gaussian interpolator, which smooths: the mean of the samples within `alpha * sigma`,
  /// each weighted by the Gaussian's integral over its voxel. `sigma` is in samples. It ignores the
  /// boundary and reads only samples inside the image. Use it on all axes or none.
  static Kernel gaussian(double sigma = 1, double alpha = 1);
  /// Like `label`, but the samples vote with the weights of `gaussian`.
  static Kernel multi_label(double sigma = 1, double alpha = 4);
  /// Returns a copy of this kernel with another rule for ties. It must be `label` or `multi_label`.
  [[nodiscard]] Kernel with_ties(LabelTies ties) const;

  /// Parses a kernel's name: `nearest`, `linear`, `bspline2` to `bspline5`, `cubic`, `keys`,
  /// `bicubic`, `catmull-rom`, `mitchell`, `label`, `gaussian` or `multi-label`. A windowed sinc is
  /// named by its window and its radius, which defaults to 3: `lanczos4`, `hamming`.
  ///
  /// Parameters are written as in `keys(-0.6)`, `lanczos3-unnormalised` and
  /// `gaussian(SIGMA:ALPHA)`. `label-smallest` and `multi-label-smallest` select
  /// `LabelTies::smallest`.
  static Kernel named(std::string_view name);
  /// This kernel's name, in a form that `named` accepts.
  [[nodiscard]] std::string name() const;

  [[nodiscard]] Family family() const { return family_; }
  /// The number of samples read per axis: order + 1 for a B-spline, twice the radius for a sinc.
  [[nodiscard]] int taps() const { return taps_; }
  /// The parameter of a `Family::keys` kernel.
  [[nodiscard]] double a() const { return a_; }
  /// The standard deviation, in samples, of a `Family::gaussian` or `Family::multi_label` kernel.
  [[nodiscard]] double sigma() const { return sigma_; }
  /// The cut-off distance of a `Family::gaussian` or `Family::multi_label` kernel, in sigmas.
  [[nodiscard]] double alpha() const { return a_; }
  /// The window of a `Family::sinc` kernel.
  [[nodiscard]] Window window() const { return window_; }
  [[nodiscard]] Normalisation normalisation() const { return normalisation_; }
  /// The rule for ties of a `Family::label` or `Family::multi_label` kernel.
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
