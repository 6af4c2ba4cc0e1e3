#include "splines/fit.hpp"

namespace texwarp::detail {
namespace {

using Kind = SplineEnd::Kind;

struct Interval {
  double width;
  double secant;
};

/// before * s[i - 1] + own * s[i] + after * s[i + 1] = sum, in the slopes s.
struct Equation {
  double before;
  double own;
  double after;
  double sum;
};

/// The second derivative is continuous at the knot between two intervals.
Equation smooth_joint(const Interval& left, const Interval& right) {
  const double both = left.width + right.width;
  const double before = right.width / both;
  const double after = left.width / both;
  return {before, 2, after, 3 * (before * left.secant + after * right.secant)};
}

/// own * s[end] + inner * s[its neighbour] = sum
struct EndEquation {
  double own;
  double inner;
  double sum;
};

/// `outer` is the interval at the end and `next` the one beside it, if there is one. `outward` is
/// -1 at the first knot and 1 at the last.
EndEquation end_equation(const SplineEnd& end, Index channel, const Interval& outer,
                         const Interval* next, double outward) {
  const double given = end.value.values[end.value.values.size() > 1 ? channel : 0];
  if (end.kind == Kind::first_derivative) {
    return {1, 0, given};
  }
  if (end.kind == Kind::second_derivative) {
    return {2, 1, 3 * outer.secant + outward * given * outer.width / 2};
  }
  if (end.kind == Kind::periodic) {
    return {1, 0, 0};  // `close_period` then adds the slope that the ends share.
  }
  if (next == nullptr) {
    return {1, 0, outer.secant};
  }
  // Equal third derivatives, with the third slope removed by the joint's own equation.
  const double both = outer.width + next->width;
  const double near = outer.width / both;
  const double far = next->width / both;
  return {far, 1, (2 + near) * far * outer.secant + near * near * next->secant};
}

/// Needs no pivoting: all rows but those of not-a-knot ends are diagonally dominant, and
/// eliminating such a row leaves its neighbour so.
std::vector<double> solve(std::vector<Equation> rows) {
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const double factor = rows[i].before / rows[i - 1].own;
    rows[i].own -= factor * rows[i - 1].after;
    rows[i].sum -= factor * rows[i - 1].sum;
  }
  std::vector<double> slopes(rows.size());
  double following = 0;
  for (std::size_t i = rows.size(); i-- > 0;) {
    following = slopes[i] = (rows[i].sum - rows[i].after * following) / rows[i].own;
  }
  return slopes;
}

/// `slopes` are those of flat ends. Adds as much of the response to end slopes of 1 as makes the
/// `seam` between the last interval and the first smooth.
void close_period(std::vector<Equation> rows, const Equation& seam, std::vector<double>& slopes) {
  for (Equation& row : rows) {
    row.sum = 0;
  }
  rows.front().sum = rows.back().sum = 1;
  const std::vector<double> response = solve(std::move(rows));
  const auto at_seam = [&](const std::vector<double>& s) {
    return seam.before * s[s.size() - 2] + seam.own * s[0] + seam.after * s[1];
  };
  const double shared = (seam.sum - at_seam(slopes)) / at_seam(response);
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    slopes[i] += shared * response[i];
  }
}

std::vector<double> fit_slopes(const std::vector<Interval>& intervals, const SplineEnds& ends,
                               Index channel) {
  const std::size_t count = intervals.size();
  EndEquation first =
      end_equation(ends.first, channel, intervals.front(), count > 1 ? &intervals[1] : nullptr, -1);
  EndEquation last = end_equation(ends.last, channel, intervals.back(),
                                  count > 1 ? &intervals[count - 2] : nullptr, 1);
  if (count == 2 && ends.first.kind == Kind::not_a_knot && ends.last.kind == Kind::not_a_knot) {
    // The two conditions are one and the same, so take the parabola.
    first = {1, 1, 2 * intervals.front().secant};
    last = {1, 1, 2 * intervals.back().secant};
  }
  std::vector<Equation> rows(count + 1);
  rows.front() = {0, first.own, first.inner, first.sum};
  for (std::size_t i = 1; i < count; ++i) {
    rows[i] = smooth_joint(intervals[i - 1], intervals[i]);
  }
  rows.back() = {last.inner, last.own, 0, last.sum};
  if (ends.first.kind != Kind::periodic) {
    return solve(std::move(rows));
  }
  std::vector<double> slopes = solve(rows);
  close_period(std::move(rows), smooth_joint(intervals.back(), intervals.front()), slopes);
  return slopes;
}

}  // namespace

std::vector<Cubic> fit_spline(std::span<const double> x, std::span<const double> y,
                              const SplineEnds& ends, Index channel) {
  std::vector<Interval> intervals(x.size() - 1);
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    intervals[i] = {x[i + 1] - x[i], (y[i + 1] - y[i]) / (x[i + 1] - x[i])};
  }
  const std::vector<double> slopes = fit_slopes(intervals, ends, channel);
  std::vector<Cubic> cubics(intervals.size());
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const auto [width, secant] = intervals[i];
    const double start = slopes[i] - secant;
    const double end = slopes[i + 1] - secant;
    cubics[i] = {y[i], slopes[i], -(2 * start + end) / width, (start + end) / width / width};
  }
  return cubics;
}

}  // namespace texwarp::detail
