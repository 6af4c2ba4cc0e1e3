// Thick slices (slabs), computed by accumulating one thin layer at a time.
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

  /// The layer's signed distance from the middle of the slab, in millimetres.
  [[nodiscard]] double offset(Index layer) const;
  /// The layer's weight in the trapezoid rule.
  [[nodiscard]] double weight(Index layer) const;
};

/// Accumulates the maximum, minimum or mean of layers. It ignores NaN, so that the part of a slab
/// outside the image does not count.
class Projector {
 public:
  Projector(Projection projection, std::size_t count);

  /// `T` is float or double.
  template <class T>
  void add(const T* layer, double weight);

  /// Returns the projection. Where every layer was NaN, it gives the fill value of that channel.
  std::vector<double> finish(std::span<const double> fill) &&;

 private:
  Projection projection_;
  std::vector<double> values_;
  /// The sums of weights, for the mean. They are multiples of 0.5, so float is exact up to 2^23.
  std::vector<float> weights_;
};

}  // namespace texwarp::cli
