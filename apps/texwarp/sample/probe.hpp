// An input as a continuous function of patient points, one frame at a time.
#pragma once

#include <filesystem>
#include <optional>

#include "io/job/frame_function.hpp"
#include "io/request/input.hpp"
#include "messages.hpp"

namespace texwarp::cli {

/// The arguments that `reslice` and `sample` have in common.
struct ProbeArguments {
  std::filesystem::path image;
  InputArguments input;
  SamplingWishes sampling;
};

/// -i, --series and --xform.
std::vector<Flag> image_flags(ProbeArguments& arguments);
/// The flags of `sampling_flags` that apply without an output grid.
FlagGroup interpolation_flags(ProbeArguments& arguments);
Source open_input(const ProbeArguments& arguments);

class Probe {
 public:
  /// `reader` must outlive the probe. With a `checked_type`, `next_frame` throws if a frame's
  /// values do not fit that type.
  Probe(ImageReader& reader, Options options, std::optional<ElementType> checked_type = {});

  /// float32, or float64 where the data needs it. Labels of 64 bits keep their own type.
  [[nodiscard]] ElementType value_type() const { return value_type_; }
  /// Reads and prefilters the next frame. The function gives rescaled (real) values, and takes
  /// points that have been through `ImageHeader::placement`.
  const FrameFunction& next_frame();
  /// The lines of -v for reading and the prefilter.
  [[nodiscard]] std::string timing_lines(const std::filesystem::path& file) const;

  /// Total times over the frames so far.
  double read_ms = 0;
  double prefilter_ms = 0;

 private:
  ImageReader* reader_;
  Options options_;
  ElementType value_type_;
  std::optional<ElementType> checked_type_;
  std::optional<FrameFunction> function_;
};

/// Maps patient points through `image.placement()`, into the space of the image's `view`.
std::vector<Vector> placed(const ImageHeader& image, const std::vector<Vector>& points);

/// How many of the patient points lie where `rule` gives the fill value.
std::size_t count_outside(const ImageHeader& image, const std::vector<Vector>& points,
                          Outside rule = Outside::fill);

/// Converts a gradient in the space of the image's `view`, taken at `placed(point)`, to a gradient
/// along the patient's axes.
Vector patient_gradient(const Transform& placement, const Vector& point, const Vector& gradient);

}  // namespace texwarp::cli
