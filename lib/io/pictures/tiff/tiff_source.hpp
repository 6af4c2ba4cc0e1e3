// What the TIFF reader passes on to the TIFF writer, and the layout that the writer chooses.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/image/format.hpp"
#include "io/pictures/picture_metadata.hpp"
#include "io/pictures/tiff/stack.hpp"

namespace texwarp::io {

/// The kind of description that says what the pages are. `shaped` is tifffile's.
enum class Flavour { plain, imagej, ome, shaped };

/// The parts of ImageJ's private field by their kind, in this machine's byte order.
using ImagejBlocks = std::map<std::uint32_t, std::vector<std::string>>;

/// The `PictureMetadata::tiff` of a TIFF.
struct TiffSource {
  Flavour flavour = Flavour::plain;
  std::string description;
  PageLayout page;
  Stack stack;
  /// The number of channels of the whole image, not of one page.
  Index channels = 1;
  std::uint16_t compression = 1;
  std::uint16_t predictor = 1;
  ImagejBlocks imagej_blocks;
  /// A letter for each entry of tifffile's shape; '1' if it is not an axis of the image.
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
  /// As the file spelt it. An unknown unit counts as a millimetre.
  std::string unit;
  /// Whether a description gave the calibration. Else only the resolution fields did.
  bool is_described = false;
  std::optional<Georeference> georeference;
};

/// The spacing and origin from a description, in millimetres. An omitted spacing is one `unit`, and
/// an omitted origin is 0.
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
  /// The image, with its grid reduced to what the file can store.
  ImageHeader image;
  /// The input's details if it was a TIFF, and otherwise defaults.
  TiffSource source;
  Flavour flavour = Flavour::plain;
  PageLayout page;
  Stack stack;
  /// Empty if there is no calibration to write.
  std::optional<Calibration> calibration;

  /// In seconds, if it is known.
  [[nodiscard]] std::optional<double> frame_interval() const;
  /// The source's slice that is nearest to the middle of slice `z`. It may lie outside the source.
  [[nodiscard]] Index source_slice(Index z) const;
  /// Whether the slices are the source's own, though perhaps cropped, shifted or reversed.
  [[nodiscard]] bool keeps_slices() const;
};

/// To 12 digits, which hides the rounding of a change of unit.
std::string calibration_text(double value);

/// Chooses the output's layout. An image from a TIFF keeps that file's layout as far as possible.
TiffOutput tiff_output_for(const ImageHeader& image, const Destination& to);
std::unique_ptr<FrameWriter> create_tiff(const ImageHeader& header, const Destination& to);
/// True only for a scaling that came from GDAL's field, since most programs ignore that field.
bool tiff_keeps_scaling(const ImageHeader& input);

}  // namespace texwarp::io
