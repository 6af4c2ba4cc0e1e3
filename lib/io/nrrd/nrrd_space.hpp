// Where the samples of a NRRD lie in space and time, and the axes that its vectors run along.
#pragma once

#include "io/image/format.hpp"
#include "io/nrrd/nrrd_fields.hpp"

namespace texwarp::io {

/// The `Space::metadata` of a NRRD: the coordinate system and units in which the file was written.
struct NrrdSpace {
  /// A value of Teem's `nrrdSpace`, without time.
  int name = 0;
  /// The number of spatial coordinates. 0 if the file has no space, and places each axis by itself.
  int coordinates = 0;
  /// The number of spatial axes. It is less than `coordinates` for a slice in 3-D.
  int axes = 0;
  std::array<std::string, max_rank> units;
};

/// The `ImageHeader::metadata` of a NRRD: its fields, and what the reader derived from them.
struct NrrdNotes {
  NrrdFields fields;
  NrrdSpace space;
  Geometry geometry;
  Content content = Content::intensity;
  Basis basis;
  std::vector<Gradient> gradients;
};

/// The signs that convert the coordinates of this space to LPS, or back.
Vector lps_signs(int space);
/// The factors that convert the file's coordinates to LPS millimetres.
Vector to_lps_millimetres(const NrrdSpace& wording);

/// Sets `space`, `time` and `basis` from fields whose axes have their roles.
void decode_placement(const NrrdFields& fields, Reading reading, ImageHeader& header);

/// The reverse of `decode_placement`. Sets the space, and the spatial and frame axes in that order.
void encode_placement(const ImageHeader& header, const NrrdNotes* source, NrrdFields& fields);

/// The axes that the components of vectors in these fields run along.
Basis basis_of(const NrrdFields& fields);

std::unique_ptr<FrameWriter> create_nrrd(const ImageHeader& header, const Destination& to);

}  // namespace texwarp::io
