// Grids whose axes are those of the patient.
#pragma once

#include <string>
#include <vector>

#include "io/base/errors.hpp"
#include "io/base/grid.hpp"

namespace texwarp::io {

/// Parses letters such as "RAS", which say where each axis points. May throw a `UsageError`.
std::vector<Heading> parse_orientation(const std::string& letters);

/// The axis-aligned grid with the same centre that covers all voxels of `grid`. Each axis has the
/// spacing of the old axis nearest to it, so a grid that is already aligned keeps its points.
Geometry oriented(const Geometry& grid, const std::vector<Heading>& wanted);

/// How far two grids' points may differ, in voxels, and still count as the same. The error of a
/// float32 cosine (6e-8) moves the end of 4096 voxels by 2.5e-4, and there are two ends.
constexpr double lattice_tolerance = 2e-3;

}  // namespace texwarp::io
