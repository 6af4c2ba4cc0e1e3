// The NRRD key-value pairs that have a meaning to other programs.
#pragma once

#include "io/nrrd/nrrd_fields.hpp"
#include "io/nrrd/nrrd_space.hpp"

namespace texwarp::io {

// The keys DWMRI_..., in which a NRRD holds the diffusion weighting of its frames.

bool is_diffusion_series(const NrrdFields& fields);

/// Returns a gradient for each frame of `header`. Directions have length 1 or 0.
std::vector<Gradient> decode_gradients(const fs::path& path, const NrrdFields& fields,
                                       const ImageHeader& header);

/// Updates the keys in `fields`, which were copied from the source, to match `header.gradients`.
/// They are left untouched if they already match.
void encode_gradients(const ImageHeader& header, const NrrdNotes* source, NrrdFields& fields,
                      std::vector<std::string>& warnings);

// The keys of a 3D Slicer segmentation.

bool is_segmentation(const NrrdFields& fields);
/// False for a segmentation whose values say how much of each voxel a segment covers.
bool has_segment_ids(const NrrdFields& fields);

/// Rewrites the keys that hold voxel indices or the grid.
void move_segments_to(const Geometry& grid, KeyValues& keys);

}  // namespace texwarp::io
