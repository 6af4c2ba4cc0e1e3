// Splines packed into one block of bytes that means the same in host, device and shared memory:
// a `Curve` for each, and then their knots, guesses and terms.
#pragma once

#include <texwarp/math/curve.hpp>
#include <vector>

#include "splines/samples.hpp"

namespace texwarp::detail {

class SplineTable {
 public:
  /// The size of the table and of each part is a multiple of this.
  static constexpr Index alignment = 16;

  /// Takes the memory for that many knots in all, or says how much it would need.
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
  /// Adds a part of zeros, and returns where it starts.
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
