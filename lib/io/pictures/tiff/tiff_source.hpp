// What a TIFF reader hands on to a TIFF writer, and what that makes of it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/image/format.hpp"
#include "io/pictures/picture_metadata.hpp"
#include "io/pictures/tiff/stack.hpp"

namespace texwarp::io {

/// Whose kind of description says what the pages are. `shaped` is tifffile's.
enum class Flavour { plain, imagej, ome, shaped };

/// The parts of ImageJ's private field by their kind, in this machine's byte order.
using ImagejBlocks = std::map<std::uint32_t, std::vector<std::string>>;

/// The `PictureMetadata::tiff` of a TIFF.
struct TiffSource {
  Flavour flavour = Flavour::plain;
  std::string description;
  PageLayout page;
  Stack stack;
  /// Of the whole image.
  Index channels = 1;
  std::uint16_t compression = 1;
  std::uint16_t predictor = 1;
  ImagejBlocks imagej_blocks;
  /// A letter for each length of tifffile's shape; '1' where it is no axis of the image.
  std::string shape_axes;
  /// Whether the samples of a stored page are planes of `stack`. `page` then has only one.
  bool samples_are_planes = false;
  std::string gdal_metadata;
};

/// GeoTIFF's fields, and the grid that their pixel coordinates are on.
struct Georeference {
  TaggedFields fields;
  Geometry grid;
};

/// The `Space::metadata` of a TIFF.
struct TiffSpace {
  /// As the file spelt it. A word that is no length counts as a millimetre.
  std::string unit;
  /// Whether a description gave the calibration. Else only the resolution fields did.
  bool is_described = false;
  std::optional<Georeference> georeference;
};

/// A description's placement, in millimetres. What it leaves out is one `unit`, or 0.
struct Calibration {
  std::string unit;
  std::array<std::optional<double>, max_rank> spacing;
  Vector origin{};
};

/// Puts the calibration into the header's space. Throws if a spacing is not positive.
void calibrate(const Calibration& calibration, const Pages& pages, ImageHeader& header);
/// Gives the header a time axis if there are several frames. The interval is in seconds.
void set_frames(Index frames, std::optional<double> interval, ImageHeader& header);

/// How an image goes into a TIFF.
struct TiffOutput {
  /// On the grid that the file keeps.
  ImageHeader image;
  /// Of the input, if that was a TIFF.
  TiffSource source;
  Flavour flavour = Flavour::plain;
  PageLayout page;
  Stack stack;
  /// Empty if there is none to write.
  std::optional<Calibration> calibration;

  /// In seconds, if it is known.
  [[nodiscard]] std::optional<double> frame_interval() const;
};

/// To 12 digits, which hides the rounding of a change of unit.
std::string calibration_text(double value);

/// An image from a TIFF is laid out as that was, as far as it still can be.
TiffOutput tiff_output_for(const ImageHeader& image, const Destination& to);
std::unique_ptr<FrameWriter> create_tiff(const ImageHeader& header, const Destination& to);
/// Only one that GDAL's field gave: most programs would pass over it.
bool tiff_keeps_scaling(const ImageHeader& input);

}  // namespace texwarp::io
