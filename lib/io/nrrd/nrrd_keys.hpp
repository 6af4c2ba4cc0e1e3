// The key-value pairs of a NRRD that other programs give a meaning.
#pragma once

#include "io/nrrd/nrrd_fields.hpp"
#include "io/nrrd/nrrd_space.hpp"

namespace texwarp::io {

// The keys DWMRI_..., in which a NRRD holds the diffusion weighting of its frames.

bool is_diffusion_series(const NrrdFields& fields);

/// One for each frame of `header`, with directions of length 1 or 0.
std::vector<Gradient> decode_gradients(const fs::path& path, const NrrdFields& fields,
                                       const ImageHeader& header);

/// Makes the keys of `fields`, which are the source's, say what the header does. Keys that do so
/// already stay as they are.
void encode_gradients(const ImageHeader& header, const NrrdNotes* source, NrrdFields& fields,
                      std::vector<std::string>& warnings);

// The keys of a 3D Slicer segmentation.

bool is_segmentation(const NrrdFields& fields);
/// False for a segmentation whose values say how much of each voxel a segment covers.
bool has_segment_ids(const NrrdFields& fields);

/// Rewrites the keys that count in voxels, or that hold the grid.
void move_segments_to(const Geometry& grid, KeyValues& keys);

}  // namespace texwarp::io
