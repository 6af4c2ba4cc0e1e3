#include "reslice/centre_line.hpp"

#include <algorithm>

#include "messages.hpp"
#include "reslice/directions.hpp"

namespace texwarp::cli {
namespace {

// A chord of length h deviates h^2 / (8 r) from an arc of radius r: 3e-5 voxel if r is 10 voxels.
constexpr double stations_per_voxel = 20;
constexpr double most_stations = 1e6;
// A closed line is fitted with this many points repeated at each end. The effect of a spline's end
// condition falls by a factor of 3.7 per point, so to 1e-7 over these.
constexpr std::size_t closing_overlap = 12;

/// The length of the polygon up to each point.
std::vector<double> chord_lengths(const std::vector<Vector>& points) {
  std::vector<double> knots{0};
  for (std::size_t i = 1; i < points.size(); ++i) {
    knots.push_back(knots.back() + length(points[i] - points[i - 1]));
  }
  return knots;
}

/// Smooths by Gaussian-weighted local linear regression. A plain weighted mean would pull the ends
/// in.
std::vector<Vector> smoothed(const std::vector<Vector>& points, double sigma) {
  const std::vector<double> knots = chord_lengths(points);
  std::vector<Vector> result = points;
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::array<double, 3> moment{};
    std::array<Vector, 2> sum{};
    std::size_t j = std::ranges::lower_bound(knots, knots[i] - 4 * sigma) - knots.begin();
    for (; j < points.size() && knots[j] <= knots[i] + 4 * sigma; ++j) {
      const double t = (knots[j] - knots[i]) / sigma;
      const double weight = std::exp(-t * t / 2);
      moment = moment + weight * Vector{1, t, t * t};
      sum = {sum[0] + weight * points[j], sum[1] + weight * t * points[j]};
    }
    const double determinant = moment[0] * moment[2] - moment[1] * moment[1];
    if (determinant > 0) {
      result[i] = (1 / determinant) * (moment[2] * sum[0] - moment[1] * sum[1]);
    }
  }
  return result;
}

/// The second derivatives of the cubic spline whose first and last pieces are parabolas.
std::vector<Vector> bends(const std::vector<Vector>& points, const std::vector<double>& knots) {
  const std::size_t last = points.size() - 1;
  std::vector<Vector> bend(points.size());
  if (last < 2) {
    return bend;
  }
  // The Thomas algorithm: once row i is reduced, bend[i] + upper[i] * bend[i + 1] is known.
  std::vector<double> upper(points.size(), -1);
  for (std::size_t i = 1; i < last; ++i) {
    const double before = knots[i] - knots[i - 1];
    const double after = knots[i + 1] - knots[i];
    const Vector turn =
        (1 / after) * (points[i + 1] - points[i]) - (1 / before) * (points[i] - points[i - 1]);
    const double pivot = 2 * (before + after) - before * upper[i - 1];
    upper[i] = after / pivot;
    bend[i] = (1 / pivot) * (6 * turn - before * bend[i - 1]);
  }
  bend[last] = (1 / (1 + upper[last - 1])) * bend[last - 1];
  for (std::size_t i = last; i-- > 0;) {
    bend[i] = bend[i] - upper[i] * bend[i + 1];
  }
  return bend;
}

/// Samples the spline's points and tangents, leaving out `overlap` pieces at each end.
std::vector<Station> trace(const std::vector<Vector>& points, std::size_t overlap,
                           double resolution) {
  const std::vector<double> knots = chord_lengths(points);
  const std::vector<Vector> bend = bends(points, knots);
  const double step = std::max(resolution / stations_per_voxel, knots.back() / most_stations);
  std::vector<Station> stations;
  for (std::size_t i = overlap; i + 1 + overlap < points.size(); ++i) {
    const double h = knots[i + 1] - knots[i];
    const Vector slope =
        (1 / h) * (points[i + 1] - points[i]) - (h / 6) * (2 * bend[i] + bend[i + 1]);
    const Vector jerk = (1 / h) * (bend[i + 1] - bend[i]);
    const int count = std::max(4, static_cast<int>(std::ceil(h / step)));
    for (int k = stations.empty() ? 0 : 1; k <= count; ++k) {
      const double t = h * k / count;
      stations.push_back({.point = points[i] + t * (slope + (t / 2) * (bend[i] + (t / 3) * jerk)),
                          .tangent = unit(slope + t * (bend[i] + (t / 2) * jerk))});
    }
  }
  return stations;
}

Vector reflected(const Vector& a, const Vector& normal) {
  return a - (2 * dot(a, normal) / dot(normal, normal)) * normal;
}

/// Sets each station's distance and `up`. Two reflections make the smallest rotation from one
/// tangent to the next, and applying them to `up` gives a rotation-minimising frame.
void carry_frame(std::vector<Station>& stations) {
  const Vector& first = stations[0].tangent;
  stations[0].up = unit(across(std::abs(first[2]) < 0.5 ? superior : left, first));
  for (std::size_t i = 1; i < stations.size(); ++i) {
    const Station& from = stations[i - 1];
    Station& to = stations[i];
    if (!(dot(from.tangent, to.tangent) > 0)) {
      throw std::runtime_error(
          text("the line doubles back after ", from.distance, " mm; are the points in order?"));
    }
    to.distance = from.distance + length(to.point - from.point);
    to.up = reflected(reflected(from.up, from.tangent + to.tangent), to.tangent);
  }
}

/// The integral along the line of `wanted` in the frame's coordinates, as (up, tangent x up, 0).
Vector agreement(const std::vector<Station>& stations, const Vector& wanted) {
  Vector sum{};
  for (std::size_t i = 1; i < stations.size(); ++i) {
    const Station& s = stations[i];
    sum = sum + (s.distance - stations[i - 1].distance) *
                    Vector{dot(wanted, s.up), dot(wanted, cross(s.tangent, s.up)), 0};
  }
  return sum;
}

void turn_frame(std::vector<Station>& stations, const LineOptions& options) {
  Vector best = agreement(stations, unit(options.up.value_or(superior)));
  for (const Vector& axis : {anterior, left}) {
    const Vector other = agreement(stations, axis);
    if (!options.up && length(other) > (1 + parallel_sine) * length(best)) {
      best = other;
    }
  }
  if (length(best) < parallel_sine * stations.back().distance) {
    throw std::runtime_error("the line runs along --up, which must point across it");
  }
  const double angle = std::atan2(best[1], best[0]) + options.radians;
  for (Station& s : stations) {
    s.up = std::cos(angle) * s.up + std::sin(angle) * cross(s.tangent, s.up);
  }
}

}  // namespace

CentreLine::CentreLine(std::vector<Vector> points, const LineOptions& options) {
  // Drop near-duplicate points, as from a double click: their tiny offset would set the direction
  // of the line.
  const auto coincide = [&](const Vector& a, const Vector& b) {
    return cli::length(a - b) < options.resolution / stations_per_voxel;
  };
  points.erase(std::unique(points.begin(), points.end(), coincide), points.end());
  if (points.size() < 2) {
    throw std::runtime_error("a line needs two points that differ");
  }
  const bool returns = points.size() > 3 && coincide(points.front(), points.back());
  std::size_t overlap = 0;
  if (options.closed || returns) {
    overlap = closing_overlap + (options.smoothing > 0 ? points.size() : 0);
    const std::vector<Vector> loop(points.begin(), points.end() - (returns ? 1 : 0));
    points.resize(loop.size() + 1 + 2 * overlap);
    for (std::size_t i = 0; i < points.size(); ++i) {
      points[i] = loop[(i + overlap * (loop.size() - 1)) % loop.size()];
    }
  }
  if (options.smoothing > 0) {
    points = smoothed(points, options.smoothing);
  }
  if (!std::isfinite(chord_lengths(points).back())) {
    throw std::runtime_error("the points are too far apart");
  }
  stations_ = trace(points, overlap, options.resolution);
  carry_frame(stations_);
  turn_frame(stations_, options);
}

Station CentreLine::at(double distance) const {
  const double within = std::clamp(distance, 0.0, length());
  const auto next = std::ranges::lower_bound(stations_.begin() + 1, stations_.end() - 1, within, {},
                                             &Station::distance);
  const Station& a = *(next - 1);
  const Station& b = *next;
  const double t = (within - a.distance) / (b.distance - a.distance);
  const Vector tangent = unit((1 - t) * a.tangent + t * b.tangent);
  return {distance, (1 - t) * a.point + t * b.point + (distance - within) * tangent, tangent,
          unit(across((1 - t) * a.up + t * b.up, tangent))};
}

}  // namespace texwarp::cli
