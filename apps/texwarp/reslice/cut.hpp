// Where the pixels of a reslice lie in the patient.
#pragma once

#include <texwarp/transform.hpp>

#include "reslice/arguments.hpp"
#include "reslice/centre_line.hpp"

namespace texwarp::cli {

/// A stack of flat or curved slices. In each, x runs to the right and y down.
struct Cut {
  /// For planes it lies in the patient. Along a line, one axis is the distance from its start and
  /// the other two are offsets from it.
  Geometry grid;
  std::optional<CentreLine> line;
  /// The axis of the grid that follows the line: 0, or 2 for cross sections.
  int line_axis = 0;

  /// From the grid's points, moved by `depth` along its z, to the patient's. The transform
  /// borrows `storage`.
  [[nodiscard]] Transform to_patient(double depth, std::vector<Vector>& storage) const;
};

/// The smallest spacing of the image's regular grid.
double finest_spacing(const ImageHeader& image);

Cut choose_cut(const ResliceArguments& arguments, const ImageHeader& image);

}  // namespace texwarp::cli
