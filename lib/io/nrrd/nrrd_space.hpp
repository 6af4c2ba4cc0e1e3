// Where the samples of a NRRD lie in space and time, and the axes that its vectors run along.
#pragma once

#include "io/image/format.hpp"
#include "io/nrrd/nrrd_fields.hpp"

namespace texwarp::io {

/// `Space::metadata`: how a file worded its placement.
struct NrrdSpace {
  /// A value of Teem's `nrrdSpace`, without time.
  int name = 0;
  /// Of space. 0 if the file has none, and places each axis by itself.
  int coordinates = 0;
  /// Fewer than the coordinates for a slice in 3-D.
  int axes = 0;
  std::array<std::string, max_rank> units;
};

/// `ImageHeader::metadata`: the file, and what was made of it.
struct NrrdNotes {
  NrrdFields fields;
  NrrdSpace space;
  Geometry geometry;
  Content content = Content::intensity;
  Basis basis;
  std::vector<Gradient> gradients;
};

/// What turns each coordinate of the space into that of LPS, and back.
Vector lps_signs(int space);
/// The same, with its units.
Vector to_lps_millimetres(const NrrdSpace& wording);

/// Sets `space`, `time` and `basis` from fields whose axes have their roles.
void decode_placement(const NrrdFields& fields, Reading reading, ImageHeader& header);

/// The reverse. `fields` gets its space and its axes of space and frames, in our order.
void encode_placement(const ImageHeader& header, const NrrdNotes* source, NrrdFields& fields);

/// The axes that the components of vectors in these fields run along.
Basis basis_of(const NrrdFields& fields);

std::unique_ptr<FrameWriter> create_nrrd(const ImageHeader& header, const Destination& to);

}  // namespace texwarp::io
