#include "reference/spline_system.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace texwarp::reference {
namespace {

/// Sparse LU factors of the matrix whose row i evaluates the spline at stored point i. It is
/// diagonally dominant, so it needs no pivoting.
class Factors {
 public:
  explicit Factors(const Axis& axis) : rows_(axis.stored_length()) {
    for (Index i = 0; i < axis.stored_length(); ++i) {
      std::map<Index, double> row;
      for (Index k = -2; k <= 2; ++k) {
        row[axis.stored(i - axis.padding + k)] +=
            weight_of(axis.kernel, static_cast<double>(k)).d[0];
      }
      for (const auto& [column, value] : row) {
        // The corners of a periodic system fill in with entries that decay to slow denormals.
        if (std::abs(value) < 1e-30) {
          continue;
        }
        if (column < i) {
          const double multiplier = value / rows_[column].diagonal;
          rows_[i].lower.emplace_back(column, multiplier);
          for (const auto& [later, entry] : rows_[column].upper) {
            row[later] -= multiplier * entry;
          }
        } else if (column == i) {
          rows_[i].diagonal = value;
        } else {
          rows_[i].upper.emplace_back(column, value);
        }
      }
    }
  }

  /// In place, for the `width` right-hand sides that are the columns of `block`.
  void solve(double* block, Index width) const {
    const auto subtract = [&](Index i, const Entries& entries) {
      for (const auto& [column, value] : entries) {
        for (Index k = 0; k < width; ++k) {
          block[i * width + k] -= value * block[column * width + k];
        }
      }
    };
    for (Index i = 0; i < std::ssize(rows_); ++i) {
      subtract(i, rows_[i].lower);
    }
    for (Index i = std::ssize(rows_) - 1; i >= 0; --i) {
      subtract(i, rows_[i].upper);
      const double reciprocal = 1 / rows_[i].diagonal;
      for (Index k = 0; k < width; ++k) {
        block[i * width + k] *= reciprocal;
      }
    }
  }

 private:
  using Entries = std::vector<std::pair<Index, double>>;
  struct Row {
    Entries lower;
    double diagonal = 1;
    Entries upper;
  };
  std::vector<Row> rows_;
};

/// The finite value nearest to element `at` of a line, or the mean of two; NaN if it has none.
double nearest_finite(const double* line, Index length, Index stride, Index at) {
  for (Index distance = 1; distance < length; ++distance) {
    double sum = 0;
    int count = 0;
    for (const Index i : {at - distance, at + distance}) {
      if (i >= 0 && i < length && std::isfinite(line[i * stride])) {
        sum += line[i * stride];
        ++count;
      }
    }
    if (count > 0) {
      return sum / count;
    }
  }
  return std::nan("");
}

}  // namespace

Index padding_for(const Kernel& kernel, Boundary boundary) {
  // An edge's effect falls by 0.17, 0.27, 0.36 or 0.43 a sample for orders 2 to 5: below 3e-15
  // here.
  const bool repeats = boundary != Boundary::clamp && boundary != Boundary::constant;
  return repeats || !needs_prefilter(kernel) ? 0 : 7 * kernel.taps() - 2;
}

std::vector<double> solve_spline(const std::vector<double>& samples, Index inner, const Axis& axis,
                                 double fill) {
  const Factors factors(axis);
  const Index length = axis.stored_length();
  const Index outer = std::ssize(samples) / (axis.length * inner);
  std::vector<double> result(outer * length * inner, fill);
  std::vector<std::pair<Index, double>> stand_ins;
  for (Index o = 0; o < outer; ++o) {
    double* block = &result[o * length * inner];
    for (Index i = 0; i < length; ++i) {
      if (const Index from = extend(i - axis.padding, axis.length, axis.boundary); from != filled) {
        std::copy_n(&samples[(o * axis.length + from) * inner], inner, block + i * inner);
      }
    }
    stand_ins.clear();
    for (Index k = 0; k < length * inner; ++k) {
      if (!std::isfinite(block[k])) {
        stand_ins.emplace_back(k, nearest_finite(block + k % inner, length, inner, k / inner));
      }
    }
    for (const auto& [k, value] : stand_ins) {
      block[k] = value;
    }
    factors.solve(block, inner);
    for (const auto& [k, value] : stand_ins) {
      block[k] = std::nan("");
    }
  }
  return result;
}

}  // namespace texwarp::reference
