// A smooth line through points, measured by arc length, with a frame that does not twist.
#pragma once

#include <optional>
#include <texwarp/geometry.hpp>
#include <vector>

namespace texwarp::cli {

/// A point of the line, and two unit vectors at right angles.
struct Station {
  double distance = 0;
  Vector point{};
  Vector tangent{};
  Vector up{};
};

struct LineOptions {
  /// The image's finest detail, in millimetres. The line is followed to a small share of it.
  double resolution = 1;
  /// The sigma, in millimetres along the line, of a Gaussian that evens out the points.
  double smoothing = 0;
  bool closed = false;
  /// By default the patient axis that the line runs along least.
  std::optional<Vector> up;
  /// Then turns `up` about the tangent, right-handed.
  double radians = 0;
};

/// The cubic spline through the points. Of all rotation-minimising frames along it, which differ
/// by a constant angle, it has the one whose `up` is on average nearest to that of the options.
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
