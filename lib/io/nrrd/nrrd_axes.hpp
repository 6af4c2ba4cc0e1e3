// What each axis of a NRRD is, and what the kind of its channels says about the values.
#pragma once

#include "io/nrrd/nrrd_fields.hpp"

namespace texwarp::io {

/// The number of coordinates that are space. If the space has one more, that is time.
int spatial_coordinates(const NrrdFields& fields);

/// Sets each axis's `role`, and drops those of length 1 that have none. That leaves one to three of
/// space, and one at most of channels and of frames.
void assign_roles(NrrdFields& fields, Reading reading);

/// The axes of space that vectors or matrices of this kind need, or 0 for any other kind.
int rank_of_components(const NrrdAxis& channels);

/// Sets `channels`, `content` and `alpha`, for the header's rank.
void decode_channels(const NrrdFields& fields, ImageHeader& header);

/// The kind of the header's channels.
int channel_kind(const ImageHeader& header);

}  // namespace texwarp::io
