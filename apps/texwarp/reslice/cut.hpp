// Where the pixels of a reslice lie in the patient.
#pragma once

#include <texwarp/transform.hpp>

#include "reslice/arguments.hpp"
#include "reslice/centre_line.hpp"

namespace texwarp::cli {

/// A stack of flat or curved slices. In each, x runs to the right and y down.
struct Cut {
  /// For planes, the grid is in patient coordinates. For a line, one axis is the distance along the
  /// line, and the other two are offsets from it.
  Geometry grid;
  std::optional<CentreLine> line;
  /// The axis of the grid that follows the line: 0, or 2 for cross sections.
  int line_axis = 0;

  /// The transform from the grid's points, moved by `depth` along its z, to patient coordinates. It
  /// points into `storage`, which must outlive it.
  [[nodiscard]] Transform to_patient(double depth, std::vector<Vector>& storage) const;
};

/// The smallest spacing of the image's regular grid.
double finest_spacing(const ImageHeader& image);

Cut choose_cut(const ResliceArguments& arguments, const ImageHeader& image);

}  // namespace texwarp::cli
