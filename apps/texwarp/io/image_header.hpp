// All that a file says about its image, in terms that no one format owns.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <texwarp/image_view.hpp>
#include <texwarp/transform.hpp>
#include <vector>

#include "elements.hpp"

namespace texwarp::cli {

/// Which of a NIfTI header's two placements to believe; `itk` is whichever ITK would.
enum class NiftiForm { sform, qform, itk };

/// Where the samples are. An output takes this from its reference, if it has one.
struct Space {
  /// LPS, millimetres. Entries past the rank say where in 3-D a 2-D image lies.
  Geometry geometry;
  /// False for a picture, whose origin and direction mean nothing.
  bool placed = false;
  /// The codes of a NIfTI file; 0 for other formats.
  int qform_code = 0;
  int sform_code = 0;
  int nifti_unit = 0;
  /// If a NIfTI header gives two placements that disagree: how, in words.
  std::string disagreement;
};

struct TimeAxis {
  Index frames = 1;
  double step = 1;
  double start = 0;
  /// NIfTI's code for the unit of both; 0 is unknown.
  int nifti_unit = 0;

  /// "s", "ms", ..., or empty.
  [[nodiscard]] std::string unit_name() const;
  /// 1 unless the unit is a fraction of a second.
  [[nodiscard]] double seconds_per_unit() const;
};

/// The fields of a NIfTI header that describe the values, and so outlive a change of grid.
struct NiftiContent {
  int version = 1;
  int intent_code = 0;
  std::array<double, 3> intent_parameters{};
  std::string intent_name;
  std::string description;
};

enum class Content { intensity, labels, colour, vector, complex };

/// An image is one or more frames, each a dense array with interleaved channels.
struct ImageHeader {
  Space space;
  ElementType type = ElementType::uint8;
  Index channels = 1;
  std::optional<TimeAxis> time;
  Content content = Content::intensity;
  Scaling scaling;
  NiftiContent nifti;
  /// What the reader had to assume or leave out.
  std::vector<std::string> warnings;
  double default_fill = 0;
  /// For uneven slices: where each lies, as a z index of `geometry()`, which has their mean gap.
  std::vector<double> slice_positions;
  /// Between the line of the slices and their normal; it shears `geometry()`.
  double tilt_degrees = 0;
  /// For tilted or uneven slices: an orthogonal grid that covers them.
  std::optional<Geometry> regular_grid;

  /// What an output takes from this image: `space`, with the regular grid if there is one.
  [[nodiscard]] Space regular_space() const;
  /// The same kind of values on an even grid.
  [[nodiscard]] ImageHeader placed_in(const Space& other) const;
  /// The last steps of any chain into `view`. There are none unless the slices are uneven.
  [[nodiscard]] Transform placement() const;

  [[nodiscard]] const Geometry& geometry() const { return space.geometry; }
  [[nodiscard]] int rank() const { return space.geometry.size.rank(); }
  [[nodiscard]] Index frames() const { return time ? time->frames : 1; }
  /// As in ITK, only 3-D vectors of NIfTI's intent DISPVECT are; those of VECTOR are in LPS.
  [[nodiscard]] bool vectors_are_ras() const;
  /// A double, because a damaged header may ask for more than an integer can count.
  [[nodiscard]] double frame_bytes() const;
  [[nodiscard]] std::size_t bytes(Index frame_count) const;
  /// "128x96x24x2 int16"
  [[nodiscard]] std::string summary() const;

  /// One frame; or several frames of one channel, as the channels of one image.
  [[nodiscard]] ImageView view(const Buffer& frames) const;
};

}  // namespace texwarp::cli
