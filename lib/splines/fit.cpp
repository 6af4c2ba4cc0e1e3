#include "splines/fit.hpp"

namespace texwarp::detail {
namespace {

using Kind = SplineEnd::Kind;

struct KnotInterval {
  double width;
  double secant;
};

/// One row of the tridiagonal system for the slopes s at the knots:
/// `before * s[i - 1] + own * s[i] + after * s[i + 1] = sum`.
struct Equation {
  double before;
  double own;
  double after;
  double sum;
};

/// The equation that makes the second derivative continuous at the knot between two intervals.
Equation smooth_joint(const KnotInterval& left, const KnotInterval& right) {
  const double both = left.width + right.width;
  const double before = right.width / both;
  const double after = left.width / both;
  return {before, 2, after, 3 * (before * left.secant + after * right.secant)};
}

/// The equation `own * s[end] + inner * s[its neighbour] = sum`. The same row works at either end,
/// because the solver ignores `before` in the first row and `after` in the last.
Equation at_end(double own, double inner, double sum) { return {inner, own, inner, sum}; }

/// `outer` is the interval at the end and `next` the one beside it, if there is one. `outward` is
/// -1 at the first knot and 1 at the last.
Equation end_equation(const SplineEnd& end, Index channel, const KnotInterval& outer,
                      const KnotInterval* next, double outward) {
  const double given = end.value.values[end.value.values.size() > 1 ? channel : 0];
  if (end.kind == Kind::first_derivative) {
    return at_end(1, 0, given);
  }
  if (end.kind == Kind::second_derivative) {
    return at_end(2, 1, 3 * outer.secant + outward * given * outer.width / 2);
  }
  if (end.kind == Kind::periodic) {
    return at_end(1, 0, 0);  // `solve_periodic` then adds the slope that the ends share.
  }
  if (next == nullptr) {
    return at_end(1, 0, outer.secant);
  }
  // Not-a-knot: the two intervals have equal third derivatives. The slope at the third knot is
  // eliminated with the `smooth_joint` equation of the second, to keep the system tridiagonal.
  const double both = outer.width + next->width;
  const double near = outer.width / both;
  const double far = next->width / both;
  return at_end(far, 1, (2 + near) * far * outer.secant + near * near * next->secant);
}

/// Solves the system by the Thomas algorithm, and leaves each slope in the `sum` of its row. No
/// pivoting is needed: all rows but those of not-a-knot ends are diagonally dominant, and
/// eliminating such a row leaves its neighbour diagonally dominant.
void solve(std::vector<Equation>& rows, Pulse& pulse) {
  Equation above = rows.front();
  for (std::size_t i = 1; i < rows.size(); pulse(i++)) {
    const auto [before, own, after, sum] = rows[i];
    const double factor = before / above.own;
    rows[i] = above = {before, own - factor * above.after, after, sum - factor * above.sum};
  }
  double following = 0;
  for (std::size_t i = rows.size(); i-- > 0; pulse(i)) {
    following = rows[i].sum = (rows[i].sum - rows[i].after * following) / rows[i].own;
  }
}

/// Solves the periodic system by superposition. `rows` fix both end slopes at 0. A second system
/// gives the response to end slopes of 1, and the multiple of it that is added satisfies `seam`,
/// the equation of the joint between the last interval and the first.
void solve_periodic(std::vector<Equation>& rows, const Equation& seam, Pulse& pulse) {
  std::vector<Equation> response = pulse.list(rows.size(), [&](std::size_t i) {
    return Equation{rows[i].before, rows[i].own, rows[i].after, 0};
  });
  response.front().sum = response.back().sum = 1;
  solve(rows, pulse);
  solve(response, pulse);
  const auto at_seam = [&](const std::vector<Equation>& s) {
    return seam.before * s[s.size() - 2].sum + seam.own * s[0].sum + seam.after * s[1].sum;
  };
  const double shared = (seam.sum - at_seam(rows)) / at_seam(response);
  for (std::size_t i = 0; i < rows.size(); pulse(i++)) {
    rows[i].sum += shared * response[i].sum;
  }
}

/// Builds the system, with one equation for each knot.
std::vector<Equation> equations_of(const std::vector<KnotInterval>& intervals,
                                   const SplineEnds& ends, Index channel, Pulse& pulse) {
  const std::size_t count = intervals.size();
  std::vector<Equation> rows = pulse.list(count + 1, [&](std::size_t i) {
    return i == 0 || i == count ? Equation{} : smooth_joint(intervals[i - 1], intervals[i]);
  });
  rows.front() =
      end_equation(ends.first, channel, intervals.front(), count > 1 ? &intervals[1] : nullptr, -1);
  rows.back() = end_equation(ends.last, channel, intervals.back(),
                             count > 1 ? &intervals[count - 2] : nullptr, 1);
  if (count == 2 && ends.first.kind == Kind::not_a_knot && ends.last.kind == Kind::not_a_knot) {
    // With three knots, the two not-a-knot conditions are the same equation, so fit the parabola
    // through the points.
    rows.front() = at_end(1, 1, 2 * intervals.front().secant);
    rows.back() = at_end(1, 1, 2 * intervals.back().secant);
  }
  return rows;
}

}  // namespace

std::vector<Cubic> fit_spline(std::span<const double> x, std::span<const double> y,
                              const SplineEnds& ends, Index channel, Pulse& pulse) {
  const std::vector<KnotInterval> intervals = pulse.list(x.size() - 1, [&](std::size_t i) {
    return KnotInterval{x[i + 1] - x[i], (y[i + 1] - y[i]) / (x[i + 1] - x[i])};
  });
  std::vector<Equation> rows = equations_of(intervals, ends, channel, pulse);
  if (ends.first.kind == Kind::periodic) {
    solve_periodic(rows, smooth_joint(intervals.back(), intervals.front()), pulse);
  } else {
    solve(rows, pulse);
  }
  return pulse.list(intervals.size(), [&](std::size_t i) {
    const auto [width, secant] = intervals[i];
    const double start = rows[i].sum - secant;
    const double end = rows[i + 1].sum - secant;
    return Cubic{y[i], rows[i].sum, -(2 * start + end) / width, (start + end) / width / width};
  });
}

}  // namespace texwarp::detail
