// A format-independent description of all that a file says about its image.
#pragma once

#include <any>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <texwarp/image_view.hpp>
#include <texwarp/transform.hpp>
#include <vector>

#include "io/base/elements.hpp"
#include "io/base/vectors.hpp"

namespace texwarp::io {

/// Which of a NIfTI header's two voxel-to-world matrices to use; `itk` chooses as ITK does.
enum class NiftiForm { sform, qform, itk };

/// What a spacing measures.
enum class Scale {
  none,      ///< Nothing: the file gives none, and a point is its pixel.
  print,     ///< The size on paper or on a screen, from a resolution in dots an inch.
  physical,  ///< The thing that was imaged.
};

/// Where the samples are. An output takes this from its reference, if it has one.
struct Space {
  /// LPS, millimetres. Entries past the rank say where in 3-D a 2-D image lies.
  Geometry geometry;
  /// False if the file does not say how the image lies: its origin and direction mean nothing.
  bool placed = false;
  Scale scale = Scale::physical;
  /// True if the file does not give the distance between slices, even if it gives a pixel's size.
  bool lacks_slice_spacing = false;
  /// The codes of a NIfTI file; 0 for other formats.
  int qform_code = 0;
  int sform_code = 0;
  int nifti_unit = 0;
  /// Describes how a NIfTI header's sform and qform disagree; empty if they do not.
  std::string disagreement;
  /// DICOM's identifiers, or empty. Two images' coordinates are comparable only if both match.
  std::string patient;
  std::string frame_of_reference;
  /// For a result whose whole transform was affine: the map from its sample indices to the input's.
  std::optional<Affine> from_source;
  /// The placement as the file stored it, in a type that only its format knows. `geometry` may have
  /// changed since it was read.
  std::any metadata;
};

/// Whether the frames of a series are points in time, or just a list.
enum class FrameKind { time, list };

struct TimeAxis {
  Index frames = 1;
  double step = 1;
  double start = 0;
  /// NIfTI's code for the unit of `step` and `start`; 0 is unknown.
  int nifti_unit = 0;
  /// For a `list`, such as diffusion gradients or layers, `step` has no meaning.
  FrameKind kind = FrameKind::time;

  /// "s", "ms", ..., or empty.
  [[nodiscard]] std::string unit_name() const;
  /// 1 unless the unit is a fraction of a second.
  [[nodiscard]] double seconds_per_unit() const;
};

/// The fields of a NIfTI header that describe the values, and so remain valid on another grid.
struct NiftiContent {
  int version = 1;
  int intent_code = 0;
  std::array<double, 3> intent_parameters{};
  std::string intent_name;
  std::string description;
};

enum class Content {
  intensity,   ///< Each channel is a quantity of its own.
  labels,      ///< Ids, which are never blended. Each channel or frame is a map of its own.
  colour,      ///< Red, green and blue, or one grey; then alpha, if there is any.
  vector,      ///< A component for each axis, which turns with the image.
  tensor,      ///< xx xy xz yy yz zz (2-D: xx xy yy), or all row by row.
  complex,     ///< Real and imaginary parts.
  components,  ///< Vectors or plain channels: the file does not say which.
};

/// Whether the last channel is alpha, and whether the colours are already multiplied by it.
enum class Alpha { none, straight, premultiplied };

/// The axes that the components of vectors and tensors run along.
struct Basis {
  /// If true, the axes are those of the image's own grid, and `to_lps` is ignored.
  bool follows_grid = false;
  /// Each column is the direction of one component, in LPS.
  Square to_lps{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  static Basis ras() { return {.to_lps = {{{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}}}; }
  /// The matrix from components to LPS, for an image on that grid.
  [[nodiscard]] Square on(const Geometry& grid) const {
    return follows_grid ? grid.direction : to_lps;
  }
  friend bool operator==(const Basis&, const Basis&) = default;
};

/// The real values that a viewer shows as black and as white.
struct GreyRange {
  double black = 0;
  double white = 1;

  [[nodiscard]] bool is_inverted() const { return black > white; }
};

/// Red, green, blue and alpha, each from 0 to 65535.
using PaletteEntry = std::array<std::uint16_t, 4>;

/// The diffusion weighting of one frame.
struct Gradient {
  /// In s/mm^2.
  double b_value = 0;
  /// In LPS, with the length that the file gave it.
  Vector direction{};
};

/// A piece of metadata that only some formats keep. Writing to another one gives a warning.
struct Extra {
  /// What the warning calls it, such as "header extensions".
  std::string name;
  /// The names of the formats that keep it, between spaces.
  std::string formats;
};

/// An image is one or more frames, each a dense array with interleaved channels.
struct ImageHeader {
  Space space;
  ElementType type = ElementType::uint8;
  Index channels = 1;
  std::optional<TimeAxis> time;
  Content content = Content::intensity;
  Scaling scaling;
  Alpha alpha = Alpha::none;
  /// For `vector`, `tensor` and `components`.
  Basis basis;
  /// Whether the first channel is a confidence mask that precedes a tensor's components, as in
  /// NRRD.
  bool masked = false;
  /// The unit of length in the file, which the values of a displacement field are in; empty for mm.
  std::string length_unit;
  /// The stored value that marks a sample as having no data. NaN always means that too.
  std::optional<double> missing;
  /// If not empty, the one channel holds indices into it, and the content is `labels`.
  std::vector<PaletteEntry> palette;
  /// The display window. Empty if the type's whole range is shown from black to white.
  std::optional<GreyRange> greys;
  /// Empty, or one for each frame.
  std::vector<Gradient> gradients;
  /// Set if the series has a gradient table that could not be used. A warning says why.
  bool lost_gradients = false;
  NiftiContent nifti;
  /// All else that the file says, in a type that only its format knows. A writer that knows the
  /// type puts back what still holds, and rewrites or drops what described the old grid.
  std::any metadata;
  /// The parts of `metadata` whose loss deserves a warning.
  std::vector<Extra> extras;
  /// What the reader had to assume or leave out.
  std::vector<std::string> warnings;
  /// The fill value if the user gives none, such as that of air for a DICOM CT.
  double default_fill = 0;
  /// For uneven slices: where each lies, as a z index of `geometry()`, which has their mean gap.
  std::vector<double> slice_positions;
  /// The angle between the slices' normal and the line through their origins (a CT's gantry tilt).
  /// `geometry()` is sheared by it.
  double tilt_degrees = 0;
  /// If each slice is a projection through a slab, the slab's thickness in millimetres; else 0.
  double slab = 0;
  /// For tilted or uneven slices: an orthogonal grid that covers them.
  std::optional<Geometry> regular_grid;

  /// What an output takes from this image: `space`, with the regular grid if there is one.
  [[nodiscard]] Space regular_space() const;
  /// A header for the same kind of values in `other`, without tilted or uneven slices.
  [[nodiscard]] ImageHeader placed_in(const Space& other) const;
  /// The steps to append to any transform that samples `view`, to account for uneven slices. Empty
  /// for even slices.
  [[nodiscard]] Transform placement() const;

  [[nodiscard]] const Geometry& geometry() const { return space.geometry; }
  [[nodiscard]] int rank() const { return space.geometry.size.rank(); }
  [[nodiscard]] Index frames() const { return time ? time->frames : 1; }
  /// As in ITK, true only for 3-D vectors with NIfTI's intent DISPVECT; those with VECTOR are in
  /// LPS.
  [[nodiscard]] bool vectors_are_ras() const;
  /// The value of `missing` to compare samples of type `T` with, or NaN if there is none. For float
  /// it is rounded to float, because files give it as a decimal number.
  template <class T>
  [[nodiscard]] double missing_as() const {
    const double mark = missing.value_or(NAN);
    return std::is_same_v<T, float> ? static_cast<float>(mark) : mark;
  }
  /// A double, because a damaged header may ask for more than an integer can count.
  [[nodiscard]] double frame_bytes() const;
  [[nodiscard]] std::size_t bytes(Index frame_count) const;
  /// The size and type for messages, as in "128x96x24x2 int16".
  [[nodiscard]] std::string summary() const;

  /// Views a buffer of whole frames as a batch, with an item for each frame.
  [[nodiscard]] ImageView view(const Buffer& frames) const;
};

}  // namespace texwarp::io
