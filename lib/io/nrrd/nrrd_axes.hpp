// Decides the role of each NRRD axis, and converts between NRRD's kinds and `Content`.
#pragma once

#include "io/nrrd/nrrd_fields.hpp"

namespace texwarp::io {

/// The number of spatial coordinates. If `space_dimension` is one more, the last one is time.
int spatial_coordinates(const NrrdFields& fields);

/// Sets each axis's `role`, and drops surplus axes of length 1. Throws unless that leaves one to
/// three spatial axes, at most one of channels, and at most one of frames.
void assign_roles(NrrdFields& fields, Reading reading);

/// The spatial rank that vectors or matrices of this axis's kind need, or 0 for any other kind.
int rank_of_components(const NrrdAxis& channels);

/// Sets `channels`, `content`, `masked` and `alpha`. The header's rank must already be set.
void decode_channels(const NrrdFields& fields, ImageHeader& header);

/// The kind of the header's channels.
int channel_kind(const ImageHeader& header);

}  // namespace texwarp::io
