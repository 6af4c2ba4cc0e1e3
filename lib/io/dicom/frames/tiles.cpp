#include "io/dicom/frames/placement.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "io/dicom/file/tags.hpp"
#include "io/dicom/frames/frame.hpp"

namespace texwarp::io::dicom {
namespace {

// Slide coordinates have x and y in millimetres, but z in microns.
constexpr double millimetres_per_micron = 1e-3;

Geometry whole_plane(const Tags& tags, Geometry plane) {
  plane.size = {tags.integer_or(DCM_TotalPixelMatrixColumns, 0),
                tags.integer_or(DCM_TotalPixelMatrixRows, 0), 1};
  if (plane.size[0] < 1 || plane.size[1] < 1) {
    throw FileError(tags.path(), "does not give the size of the image that its tiles make up");
  }
  plane.origin = {};
  for (const Tags& origin : tags.items(DCM_TotalPixelMatrixOriginSequence)) {
    plane.origin = {
        origin.number_or(DCM_XOffsetInSlideCoordinateSystem, 0),
        origin.number_or(DCM_YOffsetInSlideCoordinateSystem, 0),
        origin.number_or(DCM_ZOffsetInSlideCoordinateSystem, 0) * millimetres_per_micron};
  }
  if (const auto cosines = tags.exactly(DCM_ImageOrientationSlide, 6); !cosines.empty()) {
    orient(plane, cosines);
  }
  return plane;
}

/// For TILED_FULL: the column varies fastest, then the row, focal plane, optical path and segment.
void place_in_order(const Tags& tags, std::vector<Frame>& frames) {
  const Instance& instance = *frames[0].instance;
  const Size size = frames[0].place.plane.size;
  const Index across = (size[0] - 1) / instance.layout.columns + 1;
  const Index down = (size[1] - 1) / instance.layout.rows + 1;
  const Index planes = std::max(tags.integer_or(DCM_TotalPixelMatrixFocalPlanes, 1), 1);
  std::vector<std::string> paths;
  for (const Tags& path : tags.items(DCM_OpticalPathSequence)) {
    paths.push_back(path.word(DCM_OpticalPathIdentifier));
  }
  while (std::ssize(paths) <
         std::clamp<Index>(tags.integer_or(DCM_NumberOfOpticalPaths, 1), 1, instance.frames)) {
    paths.push_back(std::to_string(paths.size() + 1));
  }
  const std::vector<int> segments = instance.segments.empty() ? std::vector{0} : instance.segments;
  const double whole = static_cast<double>(across * down) * static_cast<double>(planes) *
                       static_cast<double>(paths.size() * segments.size());

  const Index first = std::max(tags.integer_or(DCM_ConcatenationFrameOffsetNumber, 0), 0);
  if (static_cast<double>(first + instance.frames) > whole) {
    throw FileError(instance.path, "has more frames than the ", whole, " tiles of its image");
  }
  for (Frame& frame : frames) {
    Placement& place = frame.place;
    Index rest = first + frame.number;
    const auto next = [&](Index count) { return std::exchange(rest, rest / count) % count; };
    place.corner = {next(across) * instance.layout.columns, next(down) * instance.layout.rows};
    place.plane.origin[2] += static_cast<double>(next(planes)) * place.plane.spacing[2];
    place.optical_path = paths[next(std::ssize(paths))];
    place.segment = segments[rest];
    place.whole_tiling = whole;
  }
}

/// For TILED_SPARSE, and older files that name no organisation: each tile states its position.
void place_as_stated(const std::vector<Tags>& tags, std::vector<Frame>& frames) {
  std::set<std::tuple<std::array<Index, 2>, int, std::string>> taken;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Tags& own = tags[std::min(i, tags.size() - 1)];
    Placement& place = frames[i].place;
    if (frames.size() > 1 && (!own.has(DCM_ColumnPositionInTotalImagePixelMatrix) ||
                              !own.has(DCM_RowPositionInTotalImagePixelMatrix))) {
      throw FileError(own.path(), "does not say where tile ", i + 1, " lies");
    }
    place.corner = {Index{own.integer_or(DCM_ColumnPositionInTotalImagePixelMatrix, 1)} - 1,
                    Index{own.integer_or(DCM_RowPositionInTotalImagePixelMatrix, 1)} - 1};
    place.optical_path = own.word(DCM_OpticalPathIdentifier);
    if (const auto depth = own.number(DCM_ZOffsetInSlideCoordinateSystem)) {
      place.plane.origin[2] = *depth * millimetres_per_micron;
    }
    taken.emplace(place.corner, place.segment, place.optical_path);
  }
  // A scanner that follows the tissue's surface gives each tile a different depth. If no two tiles
  // share a place, treat them as one plane.
  if (taken.size() == frames.size()) {
    for (Frame& frame : frames) {
      frame.place.plane.origin = frames[0].place.plane.origin;
    }
  }
}

}  // namespace

void place_tiles(const std::vector<Tags>& tags, std::vector<Frame>& frames) {
  const Geometry plane = whole_plane(tags[0], frames[0].place.plane);
  for (Frame& frame : frames) {
    frame.place.plane = plane;
    frame.place.anchor = Anchor::slide;
  }
  if (tags[0].word(DCM_DimensionOrganizationType) == "TILED_FULL") {
    place_in_order(tags[0], frames);
  } else {
    place_as_stated(tags, frames);
  }
}

}  // namespace texwarp::io::dicom
