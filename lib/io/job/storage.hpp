// How a result's values are stored: their type, and what becomes of the scaling, the mark for
// missing data, the greys and the alpha of the input in a format that may have no place for them.
#pragma once

#include "io/job/source.hpp"

namespace texwarp::io {

struct StorageWishes {
  const Format* format = &nifti_format;
  /// By default the input's, or a real type where its scaling must be applied or NaN be stored.
  std::optional<ElementType> type;
  /// Whether `type` may cut off the input's range.
  bool saturate = false;
  /// Set if the values are worked on, so that they cannot pass through as they are stored.
  bool must_convert = false;
};

struct Storage {
  /// The input, with only the scaling and the mark that are to be applied to it.
  ImageHeader input;
  ImageHeader output;
  /// The fill is in the units that the kernel works in.
  Options options;
  /// What the input becomes if it must change.
  ElementType real_type = ElementType::float32;
  bool checks_range = false;
  /// What NaN becomes in the output, unless it stays NaN.
  std::optional<double> mark;

  /// Whether results must be real, and go through `finished`, even if none is NaN.
  [[nodiscard]] bool needs_finishing() const;
  /// From real results, which `working` describes, to frames of the output.
  [[nodiscard]] Buffer finished(Buffer real, const ImageHeader& working, const Tell& warn);

 private:
  bool has_warned_ = false;
};

Storage choose_storage(const Source& source, const Space& space, const StorageWishes& wishes,
                       const Tell& warn);

// The fill value as an output file can hold it.

/// `value` as the type stores it: rounded and saturated.
double nearest_level(ElementType type, double value);
bool holds_exactly(ElementType type, double value);

bool has_nan(const PerChannel& fill);

/// `type`, or if the fill is NaN a floating-point type that holds its values.
ElementType type_for_fill(ElementType type, const PerChannel& fill);

/// In the output's stored units. Throws if it does not fit, where the library would saturate.
PerChannel stored_fill(PerChannel fill, const ImageHeader& output, const Tell& warn);

}  // namespace texwarp::io
