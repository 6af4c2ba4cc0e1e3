// Translates ANTs' interpolators into a kernel and a boundary.
#pragma once

#include <texwarp/geometry.hpp>
#include <texwarp/options.hpp>
#include <vector>

#include "ants/grammar.hpp"

namespace texwarp::cli::ants {

class Interpolator {
 public:
  /// The default is Linear.
  Interpolator() = default;
  explicit Interpolator(const Term& term);

  /// Sets the kernel and the boundary for an image on `grid`.
  void configure(Options& options, const Geometry& grid) const;
  /// Whether it can give values that the image does not hold.
  [[nodiscard]] bool blends() const;

 private:
  void take_gaussian(const Term& term);

  /// For Gaussian and MultiLabel, this kernel's sigma is a placeholder. `configure` sets the real
  /// one, which depends on the image's spacing.
  Kernel kernel_ = Kernel::linear();
  Boundary boundary_ = Boundary::clamp;
  /// In millimetres: one for all axes, one for each, or none for the spacing of the image.
  std::vector<double> sigmas_;
};

}  // namespace texwarp::cli::ants
