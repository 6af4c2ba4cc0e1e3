// Where each frame of a file lies.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "io/image/image_file.hpp"

namespace texwarp::io::dicom {

class Tags;
struct Frame;
struct Instance;

/// What the origin of a frame is measured from.
enum class Anchor {
  none,
  file,    ///< The first frame of its file, along the normal.
  series,  ///< Some point that its series shares.
  slide,   ///< A corner of the microscope slide.
  patient,
};

struct Placement {
  /// Columns and rows, the centre of the first pixel, and the directions of a row, a column and
  /// their normal. The third spacing is the stated gap, else the thickness, else 1. For a tile, it
  /// is the plane that the tile is part of.
  Geometry plane;
  Anchor anchor = Anchor::none;
  Scale scale = Scale::none;
  bool has_depth = false;
  /// The column and row in `plane` of the first stored pixel. It may be negative for a mosaic.
  std::array<Index, 2> corner{};
  /// The segment and the optical path distinguish frames at the same position.
  int segment = 0;
  std::string optical_path;
  /// For TILED_FULL, where no tile may be missing, the number of frames in the whole image; else 0.
  double whole_tiling = 0;
};

Placement read_placement(const Tags& tags, const Instance& instance, Reading reading);
/// Stacks or tiles the frames of a file, if `read_placement` could not place each by itself. `tags`
/// has an entry for each frame, or one for all.
void place_frames(const std::vector<Tags>& tags, std::vector<Frame>& frames);

/// Sets the plane's axes from the six direction cosines of a row and a column.
void orient(Geometry& plane, const std::vector<double>& cosines);

/// Sets the scale, and the distances between pixels from whichever tag gives them.
void read_pixel_spacing(const Tags& tags, Reading reading, Placement& place);

/// For tiles of one large plane, as in a whole-slide image or its segmentation: gives each frame
/// the whole plane, and its corner in it.
void place_tiles(const std::vector<Tags>& tags, std::vector<Frame>& frames);

}  // namespace texwarp::io::dicom
