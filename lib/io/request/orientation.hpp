// Grids whose axes are those of the patient.
#pragma once

#include <string>
#include <vector>

#include "io/base/errors.hpp"
#include "io/base/grid.hpp"

namespace texwarp::io {

/// "RAS": where each axis points. Throws a `UsageError` for letters that are no orientation.
std::vector<Heading> parse_orientation(const std::string& letters);

/// The axis-aligned grid with the same centre that covers all voxels of `grid`. Each axis has the
/// spacing of the old axis nearest to it, so a grid that is already aligned keeps its points.
Geometry oriented(const Geometry& grid, const std::vector<Heading>& wanted);

/// In voxels, across a whole grid. Float32 cosines (6e-8) move the end of 4096 voxels by 2.5e-4,
/// and there are two ends.
constexpr double lattice_tolerance = 2e-3;

}  // namespace texwarp::io
