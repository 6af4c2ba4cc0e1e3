// Thick slices, folded together one thin layer at a time.
#pragma once

#include <span>
#include <string_view>
#include <texwarp/geometry.hpp>
#include <vector>

namespace texwarp::cli {

enum class Projection { max, min, mean };

Projection projection_named(std::string_view name);

/// Evenly spaced layers, with one in the middle and one on each face.
struct Slab {
  double thickness = 0;
  Index layers = 1;
  Projection projection = Projection::max;

  /// The layers are at most `step` apart.
  static Slab sampled(double thickness, double step, Projection projection);

  /// From the middle, in millimetres.
  [[nodiscard]] double offset(Index layer) const;
  /// Of the trapezoid rule.
  [[nodiscard]] double weight(Index layer) const;
};

/// NaN takes no part, so that the part of a slab which leaves the image does not count.
class Projector {
 public:
  Projector(Projection projection, std::size_t count);

  /// `T` is float or double.
  template <class T>
  void add(const T* layer, double weight);

  /// A value that only NaN reached is the fill of its channel.
  std::vector<double> finish(std::span<const double> fill) &&;

 private:
  Projection projection_;
  std::vector<double> values_;
  /// For the mean. Sums of halves are exact in a float up to 2^23.
  std::vector<float> weights_;
};

}  // namespace texwarp::cli
