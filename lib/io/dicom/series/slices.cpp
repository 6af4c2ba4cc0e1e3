#include "io/dicom/series/slices.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "io/base/grid.hpp"
#include "io/base/vectors.hpp"

namespace texwarp::io::dicom {
namespace {

constexpr double most_slices = 100'000;

/// The gap between the slices of the scan that a segmentation was drawn on.
double source_gap(const Placement& place, const std::vector<double>& gaps) {
  const double least = std::ranges::min(gaps);
  const bool divides_all = std::ranges::all_of(gaps, [=](double gap) {
    return std::abs(std::remainder(gap, least)) <= rounding_share * least;
  });
  // The stated depth may be a thickness, which exceeds the gap if the slices overlap.
  const double stated = place.plane.spacing[2];
  return !place.has_depth || (divides_all && least < stated) ? least : stated;
}

std::vector<Slice> with_empty_slices(std::vector<Slice> stored) {
  const Frame& first = *stored[0].frames[0];
  const Vector normal = axis_of(first.place.plane, 2);
  std::vector<double> gaps;
  for (std::size_t k = 1; k < stored.size(); ++k) {
    gaps.push_back(dot(stored[k].origin - stored[k - 1].origin, normal));
  }
  const double step = source_gap(first.place, gaps);
  if (dot(stored.back().origin - stored[0].origin, normal) / step > most_slices) {
    throw FileError(first.instance->path, "its frames span more than ", most_slices, " slices of ",
                    step, " mm");
  }
  std::vector<Slice> all{stored[0]};
  for (std::size_t k = 1; k < stored.size(); ++k) {
    const Vector from = all.back().origin;
    // A stated gap may be rounded, and the error adds up over a long stretch.
    const double ratio = gaps[k - 1] / step;
    const auto steps = static_cast<int>(ratio + std::min(rounding_share * ratio, 0.5));
    for (int i = 1; i < steps; ++i) {
      all.push_back({from + (static_cast<double>(i) / steps) * (stored[k].origin - from)});
    }
    all.push_back(std::move(stored[k]));
  }
  return all;
}

/// Throws if the slices belong to volumes that almost coincide, as when the scanner follows the
/// patient's motion. Passes that interleave evenly do make one volume.
void refuse_drift(const std::vector<Slice>& slices, const Vector& normal) {
  const auto distance = [&](std::size_t from, std::size_t to) {
    return dot(slices[to].origin - slices[from].origin, normal);
  };
  std::map<std::pair<double, double>, std::size_t> last_of_pass;
  std::vector<std::size_t> crowded;
  for (std::size_t k = 0; k < slices.size(); ++k) {
    const Acquisition& own = slices[k].frames[0]->acquisition;
    const std::pair pass{own.acquisition_number, own.temporal_position};
    const std::size_t before = std::exchange(last_of_pass.try_emplace(pass, k).first->second, k);
    if (k - before > 1 &&
        distance(k - 1, k) < 0.6 * distance(before, k) / static_cast<double>(k - before)) {
      crowded.push_back(k);
    }
  }
  if (4 * crowded.size() > slices.size()) {
    const std::size_t k = crowded[0];
    throw FileError(slices[k].frames[0]->name(), "lies ", distance(k - 1, k), " mm from ",
                    slices[k - 1].frames[0]->name(), ", which is of another acquisition; the ",
                    "volumes have moved, so put each in a folder of its own");
  }
}

}  // namespace

std::vector<Slice> find_slices(const std::vector<Frame>& frames) {
  const Frame& first = frames[0];
  if (first.place.anchor <= Anchor::file && first.instance != frames.back().instance) {
    throw FileError(first.instance->path, "lacks the position, orientation or pixel spacing by ",
                    "which the ", frames.size(), " images of its series could be stacked");
  }
  const Geometry& plane = first.place.plane;
  const Vector normal = axis_of(plane, 2);
  std::vector<const Frame*> sorted;
  sorted.reserve(frames.size());
  for (const Frame& frame : frames) {
    sorted.push_back(&frame);
  }
  std::ranges::stable_sort(
      sorted, {}, [&](const Frame* frame) { return dot(frame->place.plane.origin, normal); });

  const double pixel = std::min(plane.spacing[0], plane.spacing[1]);
  const double same_height = rounding_share * std::min(pixel, plane.spacing[2]);
  std::vector<Slice> slices;
  for (const Frame* frame : sorted) {
    const Vector& origin = frame->place.plane.origin;
    if (slices.empty() || dot(origin - slices.back().origin, normal) > same_height) {
      slices.push_back({origin});
    }
    Slice& slice = slices.back();
    if (const double sideways = length(across(origin - slice.origin, normal)) / pixel;
        sideways > sideways_tolerance) {
      throw FileError(frame->name(), "lies ", sideways, " pixels beside ", slice.frames[0]->name(),
                      ", in the same plane");
    }
    slice.frames.push_back(frame);
  }
  refuse_drift(slices, normal);
  const bool leaves_out = first.instance->segmentation != Segmentation::none && slices.size() > 1;
  return leaves_out ? with_empty_slices(std::move(slices)) : slices;
}

}  // namespace texwarp::io::dicom
