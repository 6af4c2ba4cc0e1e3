// Arithmetic on points and directions in 3-D.
#pragma once

#include <cmath>
#include <numbers>
#include <texwarp/geometry.hpp>

namespace texwarp::io {

/// A matrix, indexed `[row][column]`. Rows and columns past the rank are those of the identity.
using Square = std::array<Vector, max_rank>;

inline Vector operator+(const Vector& a, const Vector& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
inline Vector operator*(double factor, const Vector& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}
inline Vector operator-(const Vector& a) { return -1 * a; }
inline Vector operator-(const Vector& a, const Vector& b) { return a + -b; }

inline double dot(const Vector& a, const Vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline Vector operator*(const Square& m, const Vector& a) {
  return {dot(m[0], a), dot(m[1], a), dot(m[2], a)};
}
inline Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline double determinant(const Square& m) { return dot(m[0], cross(m[1], m[2])); }
inline double length(const Vector& a) { return std::hypot(a[0], a[1], a[2]); }
inline Vector unit(const Vector& a) { return (1 / length(a)) * a; }

inline Vector as_vector(const Size& size) {
  return {static_cast<double>(size[0]), static_cast<double>(size[1]), static_cast<double>(size[2])};
}

/// The corners of the box between the origin and `last`.
inline std::array<Vector, 8> corners_up_to(const Vector& last) {
  const auto [x, y, z] = last;
  return {{{0, 0, 0}, {x, 0, 0}, {0, y, 0}, {x, y, 0}, {0, 0, z}, {x, 0, z}, {0, y, z}, {x, y, z}}};
}

inline double to_radians(double degrees) {
  return std::fmod(degrees, 360) * std::numbers::pi / 180;
}

/// The part of `a` at right angles to the unit vector `axis`.
inline Vector across(const Vector& a, const Vector& axis) { return a - dot(a, axis) * axis; }

}  // namespace texwarp::io
