#pragma once

#include <array>
#include <initializer_list>
#include <iterator>
#include <texwarp/detail/export.hpp>
#include <type_traits>
#include <vector>

namespace texwarp {

/// A matrix argument of up to 4 x 4 numbers. It converts from nested braces, arrays or vectors,
/// given row by row.
class Matrix {
 public:
  Matrix(std::initializer_list<std::initializer_list<double>> rows) { assign(rows); }
  template <class Rows, class = decltype(std::begin(*std::begin(std::declval<const Rows&>())))>
  Matrix(const Rows& rows) {
    assign(rows);
  }

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  double operator()(int row, int column) const { return values_[row][column]; }

 private:
  template <class Rows>
  void assign(const Rows& rows) {
    for (const auto& row : rows) {
      append(std::vector<double>(std::begin(row), std::end(row)));
    }
  }
  TEXWARP_API void append(const std::vector<double>& row);

  int rows_ = 0;
  int columns_ = 0;
  std::array<std::array<double, 4>, 4> values_{};
};

}  // namespace texwarp
