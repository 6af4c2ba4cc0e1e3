// Geometry and key checks that are shared by the formats with text headers, NRRD and MetaImage.
#pragma once

#include <string_view>
#include <texwarp/geometry.hpp>

namespace texwarp::io {

/// Turns a 2-D grid that leaves the xy plane, or a line that leaves the x axis, into a volume, by
/// adding perpendicular axes. Any other grid is returned unchanged.
Geometry completed_in_3d(Geometry grid);

/// Whether it takes three coordinates to say where the grid is.
bool needs_3d(const Geometry& grid);

bool is_same_grid(const Geometry& a, const Geometry& b);

/// Whether a free-form key describes the grid. ITK copies such keys from NIfTI and DICOM headers.
bool describes_grid(std::string_view key);
/// Whether a free-form key holds information that another format's header would not have.
bool is_users_key(std::string_view key);

}  // namespace texwarp::io
