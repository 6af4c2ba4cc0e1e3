#include "io/dicom/series/slices.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "io/base/errors.hpp"
#include "io/base/grid.hpp"
#include "io/base/vectors.hpp"

namespace texwarp::io::dicom {
namespace {

// Millimetres. Scanners write positions with as few as two decimals.
constexpr double position_rounding = 0.01;
constexpr std::size_t most_gaps_named = 8;

double tolerance_for(double length) { return std::min(position_rounding, rounding_share * length); }

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

/// Lists the gaps for a message, such as "2.5 (2 times), 0.25, 7.5".
std::string name_gaps(const std::vector<double>& gaps) {
  std::string list;
  std::size_t named = 0;
  for (auto run = gaps.begin(); run != gaps.end();) {
    if (named++ == most_gaps_named) {
      return text(list, ", ...");
    }
    const auto end = std::find_if(
        run, gaps.end(), [&](double gap) { return std::abs(gap - *run) > tolerance_for(*run); });
    constexpr double per_micron = 1e3;
    list += text(list.empty() ? "" : ", ", std::round(*run * per_micron) / per_micron,
                 end - run > 1 ? text(" (", end - run, " times)") : "");
    run = end;
  }
  return list;
}

/// An orthogonal grid on the first slice's pixels, widened to cover the last slice. `last` is that
/// slice's origin as an index in `plane`.
Geometry covering_grid(const Geometry& plane, const Vector& last, double gap) {
  Geometry grid = plane;
  Vector first_index{};
  std::array<Index, max_rank> lengths{};
  for (int axis = 0; axis < 2; ++axis) {
    const double extra = std::round(std::abs(last[axis]));
    lengths[axis] = axis_length(static_cast<double>(plane.size[axis]) + extra, plane.spacing[axis]);
    first_index[axis] = last[axis] < 0 ? -extra : 0;
  }
  lengths[2] = axis_length(std::round(last[2] / gap) + 1, gap);
  grid.size = Size::of_rank(max_rank, lengths);
  grid.origin = plane.point_at(first_index);
  grid.spacing[2] = gap;
  return grid;
}

/// If all gaps are multiples of the smallest, and most equal it, returns the part of a warning that
/// says slices are missing. Otherwise returns an empty string.
std::string name_missing(const std::vector<Slice>& slices, const std::vector<double>& gaps) {
  const double step = std::ranges::min(gaps);
  double missing = 0;
  for (const double gap : gaps) {
    const double steps = std::round(gap / step);
    if (std::abs(gap - steps * step) > steps * tolerance_for(step)) {
      return "";
    }
    missing += steps - 1;
  }
  const auto first = std::ranges::find_if(gaps, [=](double gap) { return gap > 1.5 * step; });
  if (first == gaps.end() || median(gaps) > 1.5 * step) {
    return "";
  }
  const Slice& before = slices[first - gaps.begin()];
  return before.frames.empty()
             ? ""
             : text("; ", missing, missing == 1 ? " slice seems" : " slices seem",
                    " to be missing, ", missing == 1 ? "" : "the first ", "after ",
                    before.frames[0]->name(), ", and the values there are interpolated");
}

}  // namespace

void stack_slices(const std::vector<Slice>& slices, ImageHeader& header) {
  const Placement& first = slices[0].frames[0]->place;
  if (slices.size() == 1) {
    header.space.geometry = first.plane;
    if (first.anchor != Anchor::patient) {
      header.space.geometry = with_rank(first.plane, 2);
      header.space.geometry.origin[2] = 0;
    }
    return;
  }

  // An index in `plane` is two pixel coordinates and a height in millimetres.
  Geometry plane = first.plane;
  plane.spacing[2] = 1;
  const auto place = [&](const Slice& slice) { return plane.index_at(slice.origin); };
  const Vector last = place(slices.back());
  const auto steps = static_cast<double>(slices.size() - 1);
  const double pixel = std::min(plane.spacing[0], plane.spacing[1]);

  std::vector<double> gaps;
  for (std::size_t k = 1; k < slices.size(); ++k) {
    gaps.push_back(place(slices[k])[2] - place(slices[k - 1])[2]);
  }
  std::vector<double> positions;
  bool even = true;
  for (const Slice& slice : slices) {
    const Vector at = place(slice);
    const double share = at[2] / last[2];
    const double sideways = std::hypot(at[0] - share * last[0], at[1] - share * last[1]);
    if (sideways > sideways_tolerance && !slice.frames.empty()) {
      throw FileError(slice.frames[0]->name(), "lies ", sideways,
                      " pixels beside the line through its series");
    }
    const double regular = last[2] * static_cast<double>(positions.size()) / steps;
    even = even && std::abs(at[2] - regular) <= tolerance_for(last[2] / steps);
    positions.push_back(share * steps);
  }

  Geometry& stack = header.space.geometry;
  stack = plane;
  stack.size = {plane.size[0], plane.size[1], slices.size()};
  stack.spacing[2] = last[2] / steps;
  const double drift = std::hypot(last[0] * plane.spacing[0], last[1] * plane.spacing[1]);
  const bool tilted = drift > 2 * tolerance_for(pixel);
  if (tilted) {
    set_axis(stack, 2, slices.back().origin - plane.origin);
    stack.spacing[2] = std::hypot(drift, last[2]) / steps;
    header.tilt_degrees = std::atan2(drift, last[2]) * 180 / std::numbers::pi;
  }
  if (!even) {
    header.slice_positions = std::move(positions);
    header.warnings.push_back(text("the slices are unevenly spaced, with gaps of ", name_gaps(gaps),
                                   " mm; each is used at its own position",
                                   name_missing(slices, gaps)));
  }
  if (tilted || !even) {
    header.regular_grid = covering_grid(plane, last, even ? last[2] / steps : median(gaps));
  }
}

}  // namespace texwarp::io::dicom
