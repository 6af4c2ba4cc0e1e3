#pragma once

#include <array>
#include <texwarp/detail/export.hpp>
#include <texwarp/math/config.hpp>
#include <type_traits>

namespace texwarp {

/// A point or a vector, as x, y, z. Entries past the rank of the image are ignored.
using Vector = std::array<double, max_rank>;

/// The number of samples on each of 1 to 3 axes, x first: `{512, 512, 300}`.
class Size {
 public:
  Size() = default;
  template <class... N, class = std::enable_if_t<sizeof...(N) >= 1 && sizeof...(N) <= max_rank &&
                                                 (std::is_integral_v<N> && ...)>>
  Size(N... lengths) : rank_(sizeof...(N)) {
    int axis = 0;
    ((lengths_[axis++] = static_cast<Index>(lengths)), ...);
  }
  /// Makes a size from the first `rank` entries of `lengths`, for a rank known only at run time.
  TEXWARP_API static Size of_rank(int rank, const std::array<Index, max_rank>& lengths);

  [[nodiscard]] int rank() const { return rank_; }
  /// The length of an axis, or 1 for an axis past the rank.
  Index operator[](int axis) const { return lengths_[axis]; }
  /// The product of the lengths. Throws if one is negative or the product overflows.
  [[nodiscard]] TEXWARP_API Index count() const;

  friend bool operator==(const Size& a, const Size& b) {
    return a.rank_ == b.rank_ && a.lengths_ == b.lengths_;
  }
  friend bool operator!=(const Size& a, const Size& b) { return !(a == b); }

 private:
  int rank_ = 0;
  std::array<Index, max_rank> lengths_{1, 1, 1};
};

/// A grid's size and its place in space, as in ITK:
/// `point = origin + direction * (spacing * index)`. By default, sample i is at coordinate i.
struct Geometry {
  Size size;
  Vector spacing{1, 1, 1};
  Vector origin{0, 0, 0};
  /// A matrix, `direction[row][axis]`, whose columns are the directions of the grid's axes. They
  /// need not be perpendicular.
  std::array<Vector, max_rank> direction{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  /// An axis-aligned grid whose first and last samples lie at `first` and `last`.
  TEXWARP_API static Geometry from_extent(const Size& size, const Vector& first,
                                          const Vector& last);

  /// Converts an index, which may be fractional, to a point in space.
  [[nodiscard]] TEXWARP_API Vector point_at(const Vector& index) const;
  /// Converts a point in space to a fractional index.
  [[nodiscard]] TEXWARP_API Vector index_at(const Vector& point) const;
};

}  // namespace texwarp
