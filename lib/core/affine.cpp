// The public Affine and Matrix.
#include <algorithm>
#include <cmath>
#include <texwarp/transform.hpp>

#include "core/affine_map.hpp"
#include "core/fail.hpp"

namespace texwarp {
namespace {

using detail::AffineMap;
using detail::reject;
using Rows = std::array<std::array<double, 4>, max_rank>;

Rows rows_of(const AffineMap& map) {
  if (!detail::is_finite(map)) {
    reject("affine matrix has an entry that is not finite");
  }
  return {std::to_array(map.m[0]), std::to_array(map.m[1]), std::to_array(map.m[2])};
}

}  // namespace

AffineMap detail::map_of(const Affine& affine) {
  AffineMap map{};
  for (int r = 0; r < max_rank; ++r) {
    std::ranges::copy(affine.matrix()[r], map.m[r]);
  }
  return map;
}

void Matrix::append(const std::vector<double>& row) {
  const auto length = static_cast<int>(std::min<std::size_t>(row.size(), 5));
  if (rows_ == 4 || length > 4) {
    reject("matrix is larger than 4 x 4");
  }
  if (rows_ > 0 && length != columns_) {
    reject("matrix row ", rows_, " has ", length, " entries, but row 0 has ", columns_);
  }
  for (int c = 0; c < length; ++c) {
    if (!std::isfinite(row[c])) {
      reject("matrix entry (", rows_, ", ", c, ") is ", row[c], "; it must be finite");
    }
    values_[rows_][c] = row[c];
  }
  columns_ = length;
  ++rows_;
}

Affine::Affine(const Matrix& matrix) : rank_(matrix.columns() - 1) {
  if (rank_ < 1 || (matrix.rows() != rank_ && matrix.rows() != rank_ + 1)) {
    reject("affine matrix is ", matrix.rows(), " x ", matrix.columns(),
           "; for rank R it must be R x (R + 1) or (R + 1) x (R + 1)");
  }
  for (int c = 0; matrix.rows() > rank_ && c <= rank_; ++c) {
    if (std::abs(matrix(rank_, c) - (c == rank_ ? 1 : 0)) > 1e-12) {
      reject("the last row of a square affine matrix must be 0 ... 0 1, but entry ", c, " is ",
             matrix(rank_, c), "; use Affine::from_linear or Projective");
    }
  }
  for (int r = 0; r < rank_; ++r) {
    for (int c = 0; c < rank_; ++c) {
      rows_[r][c] = matrix(r, c);
    }
    rows_[r][3] = matrix(r, rank_);
  }
}

Affine Affine::from_linear(const Matrix& linear, const Vector& offset, const Vector& centre) {
  const int rank = linear.rows();
  if (rank != linear.columns() || rank < 1 || rank > max_rank) {
    reject("linear matrix is ", rank, " x ", linear.columns(), "; it must be square, up to 3 x 3");
  }
  AffineMap map = detail::identity_map;
  for (int r = 0; r < rank; ++r) {
    map.m[r][3] = centre[r] + offset[r];
    for (int c = 0; c < rank; ++c) {
      map.m[r][c] = linear(r, c);
      map.m[r][3] -= linear(r, c) * centre[c];
    }
  }
  Affine affine;
  affine.rank_ = rank;
  affine.rows_ = rows_of(map);
  return affine;
}

Affine Affine::translation(const Vector& offset) { return scaling({1, 1, 1}, offset); }

Affine Affine::scaling(const Vector& factors, const Vector& offset) {
  Affine affine = from_linear({{factors[0], 0, 0}, {0, factors[1], 0}, {0, 0, factors[2]}}, offset);
  affine.rank_ = 0;
  return affine;
}

Affine Affine::scaling(std::initializer_list<double> factors, const Vector& offset) {
  if (factors.size() > max_rank) {
    reject("a scaling has ", factors.size(), " factors; it takes at most ", max_rank);
  }
  Vector all{1, 1, 1};
  std::ranges::copy(factors, all.begin());
  return scaling(all, offset);
}

Affine Affine::rotation(double radians, const Vector& centre) {
  const double c = std::cos(radians);
  const double s = std::sin(radians);
  return from_linear({{c, -s}, {s, c}}, {}, centre);
}

Affine Affine::rotation(const Vector& axis, double radians, const Vector& centre) {
  const double length = std::hypot(axis[0], axis[1], axis[2]);
  if (!(length > 0) || !std::isfinite(length)) {
    reject("rotation axis has length ", length, "; it must be finite and not zero");
  }
  const double x = axis[0] / length;
  const double y = axis[1] / length;
  const double z = axis[2] / length;
  const double c = std::cos(radians);
  const double s = std::sin(radians);
  const double v = 1 - c;
  return from_linear({{c + x * x * v, x * y * v - z * s, x * z * v + y * s},
                      {y * x * v + z * s, c + y * y * v, y * z * v - x * s},
                      {z * x * v - y * s, z * y * v + x * s, c + z * z * v}},
                     {}, centre);
}

Vector Affine::operator()(const Vector& point) const {
  return detail::apply(detail::map_of(*this), point);
}

Affine Affine::then(const Affine& next) const {
  if (rank_ != 0 && next.rank_ != 0 && rank_ != next.rank_) {
    reject("an affine of rank ", rank_, " cannot be followed by one of rank ", next.rank_);
  }
  Affine product;
  product.rank_ = std::max(rank_, next.rank_);
  const AffineMap map = detail::compose(detail::map_of(*this), detail::map_of(next));
  product.rows_ = rows_of(product.rank_ == 0 ? map : detail::restrict_to(map, product.rank_));
  return product;
}

Affine Affine::inverse() const {
  const auto map = detail::invert(detail::map_of(*this));
  if (!map) {
    reject("the affine matrix is singular, so it has no inverse");
  }
  Affine affine = *this;
  affine.rows_ = rows_of(*map);
  return affine;
}

}  // namespace texwarp
