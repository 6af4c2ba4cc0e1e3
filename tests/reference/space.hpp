// Between the indices of a grid and points in space. Entries past the rank are zero.
#pragma once

#include <array>
#include <texwarp/geometry.hpp>

namespace texwarp::reference {

/// `[row][column]`
using Linear = std::array<Vector, max_rank>;

constexpr Linear identity{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

class Space {
 public:
  explicit Space(const Geometry& geometry);

  [[nodiscard]] Vector point_at(const Vector& index) const;
  [[nodiscard]] Vector index_at(const Vector& point) const;
  /// The derivative of each index (row) by each coordinate (column).
  [[nodiscard]] const Linear& to_index() const { return to_index_; }

 private:
  int rank_;
  Vector origin_;
  Linear to_point_ = identity;
  Linear to_index_{};
};

}  // namespace texwarp::reference
