// An input as a continuous function of patient points, one frame at a time.
#pragma once

#include <filesystem>
#include <optional>

#include "io/job/frame_function.hpp"
#include "io/request/input.hpp"
#include "messages.hpp"

namespace texwarp::cli {

/// What `reslice` and `sample` both take.
struct ProbeArguments {
  std::filesystem::path image;
  InputArguments input;
  SamplingWishes sampling;
};

/// -i, --series and --xform.
std::vector<Flag> image_flags(ProbeArguments& arguments);
/// Those of `sampling_flags` that mean something without an output grid.
FlagGroup interpolation_flags(ProbeArguments& arguments);
Source open_input(const ProbeArguments& arguments);

class Probe {
 public:
  /// Borrows `reader`. Its values must fit `checked_type`, if there is one.
  Probe(ImageReader& reader, Options options, std::optional<ElementType> checked_type = {});

  /// float32, or float64 where the data needs it. Labels of 64 bits keep their own type.
  [[nodiscard]] ElementType value_type() const { return value_type_; }
  /// In real values, over the space that `ImageHeader::placement` leads to.
  const FrameFunction& next_frame();
  /// The lines of -v for reading and the prefilter.
  [[nodiscard]] std::string timing_lines(const std::filesystem::path& file) const;

  /// Sums over the frames so far.
  double read_ms = 0;
  double prefilter_ms = 0;

 private:
  ImageReader* reader_;
  Options options_;
  ElementType value_type_;
  std::optional<ElementType> checked_type_;
  std::optional<FrameFunction> function_;
};

/// The points where the image's `view` has them.
std::vector<Vector> placed(const ImageHeader& image, const std::vector<Vector>& points);

/// How many of the patient points lie past the outer voxel faces.
std::size_t count_outside(const ImageHeader& image, const std::vector<Vector>& points);

/// A derivative along the axes of the view's space, taken at `placed(point)`, as one along the
/// patient's axes.
Vector patient_gradient(const Transform& placement, const Vector& point, const Vector& gradient);

}  // namespace texwarp::cli
