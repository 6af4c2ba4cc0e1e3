// Splines packed into one block of bytes. It uses offsets instead of pointers, so it can be copied
// as it is to device or shared memory. First comes a `Curve` for each spline, and then each
// spline's knots, guesses and terms; see texwarp/math/curve.hpp.
#pragma once

#include <texwarp/math/curve.hpp>
#include <vector>

#include "splines/samples.hpp"

namespace texwarp::detail {

class SplineTable {
 public:
  /// The size of the table and of each part is a multiple of this.
  static constexpr Index alignment = 16;

  /// Reserves the memory for splines with `knots` knots in total. If there is no room, it throws an
  /// error that gives the bytes needed.
  SplineTable(ElementType type, Index splines, double knots, Index channels);

  /// Fits the next spline. `options` gives its outside rule and its fill value.
  void add(const SplineSamples& samples, const SplineEnds& ends, Index target,
           const SplineOptions& options, Pulse& pulse);

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const std::vector<char>& bytes() const { return bytes_; }
  template <class T>
  [[nodiscard]] const Curve<T>& curve(Index spline) const {
    return part<Curve<T>>(0)[spline];
  }

  [[nodiscard]] std::vector<double> knots(Index spline) const;
  [[nodiscard]] std::vector<double> coefficients(Index spline) const;

 private:
  template <class E>
  [[nodiscard]] const E* part(Index at) const {
    return reinterpret_cast<const E*>(bytes_.data() + at);
  }
  template <class E>
  [[nodiscard]] E* part(Index at) {
    return reinterpret_cast<E*>(bytes_.data() + at);
  }
  /// Appends an aligned, zeroed part to the table, and returns its offset in bytes.
  Index append(std::size_t bytes, Pulse& pulse);

  ElementType type_;
  Index size_ = 0;
  std::vector<char> bytes_;
};

/// Calls `visit(float{})` or `visit(double{})`.
template <class Visit>
auto with_real(ElementType type, const Visit& visit) {
  return type == ElementType::float32 ? visit(float{}) : visit(double{});
}

}  // namespace texwarp::detail
