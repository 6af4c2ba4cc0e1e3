// A smooth line through points, measured by arc length, with a frame that does not twist.
#pragma once

#include <optional>
#include <texwarp/geometry.hpp>
#include <vector>

namespace texwarp::cli {

/// A point at an arc length `distance` along the line, with two perpendicular unit vectors.
struct Station {
  double distance = 0;
  Vector point{};
  Vector tangent{};
  Vector up{};
};

struct LineOptions {
  /// The image's finest spacing, in millimetres. The line is traced in steps much smaller than
  /// this.
  double resolution = 1;
  /// The sigma, in millimetres along the line, of a Gaussian that evens out the points.
  double smoothing = 0;
  bool closed = false;
  /// The preferred direction of `Station::up`. By default it is the patient axis that is most
  /// nearly perpendicular to the line.
  std::optional<Vector> up;
  /// A further right-handed rotation of `up` about the tangent.
  double radians = 0;
};

/// The cubic spline through the points, with a rotation-minimising frame. All such frames differ by
/// a constant angle, and this is the one whose `up` is on average nearest to `LineOptions::up`.
class CentreLine {
 public:
  /// Throws if there are not two distinct points, or if the line doubles back.
  CentreLine(std::vector<Vector> points, const LineOptions& options);

  [[nodiscard]] double length() const { return stations_.back().distance; }
  /// Past its ends the line goes straight on.
  [[nodiscard]] Station at(double distance) const;

 private:
  std::vector<Station> stations_;
};

}  // namespace texwarp::cli
