#include "splines/oracle.hpp"

#include <algorithm>
#include <cmath>

namespace texwarp::test {
namespace {

using Real = long double;
/// The factors of the moments, and then the right-hand side.
using Row = std::vector<Real>;

Row eliminate(std::vector<Row> rows) {
  const std::size_t n = rows.size();
  for (std::size_t i = 0; i < n; ++i) {
    std::swap(rows[i], *std::max_element(rows.begin() + static_cast<long>(i), rows.end(),
                                         [&](const Row& a, const Row& b) {
                                           return std::abs(a[i]) < std::abs(b[i]);
                                         }));
    for (std::size_t r = 0; r < n; ++r) {
      const Real factor = r == i ? 0 : rows[r][i] / rows[i][i];
      for (std::size_t c = i; factor != 0 && c <= n; ++c) {
        rows[r][c] -= factor * rows[i][c];
      }
    }
  }
  Row solution(n);
  for (std::size_t i = 0; i < n; ++i) {
    solution[i] = rows[i][n] / rows[i][i];
  }
  return solution;
}

}  // namespace

SplineOracle::SplineOracle(const std::vector<double>& x, const std::vector<double>& y,
                           const SplineEnds& ends, std::size_t channel)
    : x_(x.begin(), x.end()), y_(y.begin(), y.end()) {
  const std::size_t n = x.size();
  std::vector<Row> rows(n, Row(n + 1));
  const auto width = [&](std::size_t i) { return x_[i + 1] - x_[i]; };
  const auto secant = [&](std::size_t i) { return (y_[i + 1] - y_[i]) / width(i); };
  // These add `sign` times a derivative on interval i to the left-hand side of a row.
  const auto add_slope = [&](Row& row, std::size_t i, bool at_start, Real sign) {
    row[i] += sign * width(i) * (at_start ? -2 : 1) / 6;
    row[i + 1] += sign * width(i) * (at_start ? -1 : 2) / 6;
    row[n] -= sign * secant(i);
  };
  const auto add_third = [&](Row& row, std::size_t i, Real sign) {
    row[i] -= sign / width(i);
    row[i + 1] += sign / width(i);
  };
  for (std::size_t i = 1; i + 1 < n; ++i) {
    add_slope(rows[i], i - 1, false, 1);
    add_slope(rows[i], i, true, -1);
  }
  using Kind = SplineEnd::Kind;
  const bool parabola =
      n == 3 && ends.first.kind == Kind::not_a_knot && ends.last.kind == Kind::not_a_knot;
  for (const bool start : {true, false}) {
    const SplineEnd& end = start ? ends.first : ends.last;
    const std::size_t knot = start ? 0 : n - 1;
    const std::size_t interval = start ? 0 : n - 2;
    const Real given = end.value.values[channel % end.value.values.size()];
    Row& row = rows[knot];
    if (end.kind == Kind::second_derivative) {
      row[knot] = 1;
      row[n] = given;
    } else if (end.kind == Kind::first_derivative || (end.kind == Kind::not_a_knot && n == 2)) {
      row[n] = end.kind == Kind::first_derivative ? given : secant(0);
      add_slope(row, interval, start, 1);
    } else if (end.kind == Kind::not_a_knot) {
      add_third(row, interval, 1);
      add_third(row, start ? 1 : n - 3, parabola ? 0 : -1);
    } else if (start) {
      row[0] = 1;
      row[n - 1] = -1;
    } else {
      add_slope(row, n - 2, false, 1);
      add_slope(row, 0, true, -1);
    }
  }
  moments_ = eliminate(rows);
}

double SplineOracle::operator()(double x, int derivative) const {
  const std::size_t i = std::upper_bound(x_.begin() + 1, x_.end() - 1, x) - x_.begin() - 1;
  const Real h = x_[i + 1] - x_[i];
  const Real a = (x_[i + 1] - x) / h;
  const Real b = (x - x_[i]) / h;
  const Real left = moments_[i];
  const Real right = moments_[i + 1];
  const Real orders[] = {
      a * y_[i] + b * y_[i + 1] + ((a * a * a - a) * left + (b * b * b - b) * right) * h * h / 6,
      (y_[i + 1] - y_[i]) / h + ((1 - 3 * a * a) * left + (3 * b * b - 1) * right) * h / 6,
      a * left + b * right, (right - left) / h, 0};
  return static_cast<double>(orders[std::min(derivative, 4)]);
}

std::vector<double> SplineOracle::operator()(const std::vector<double>& x, int derivative) const {
  std::vector<double> values(x.size());
  std::ranges::transform(x, values.begin(), [&](double at) { return (*this)(at, derivative); });
  return values;
}

}  // namespace texwarp::test
