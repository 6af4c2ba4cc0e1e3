// Chooses how a result's values are stored: their type, and what becomes of the input's scaling,
// mark for missing data, display window and alpha, which the output's format may not support.
#pragma once

#include "io/job/source.hpp"

namespace texwarp::io {

struct StorageWishes {
  const Format* format = &nifti_format;
  /// By default the input's type, or a floating-point one if a scaling must be applied or NaN
  /// stored.
  std::optional<ElementType> type;
  /// Whether `type` may cut off the input's range.
  bool saturate = false;
  /// Set if the values are changed after sampling, so that stored values cannot simply be copied.
  bool must_convert = false;
};

struct Storage {
  /// The input's header, with only the scaling and the missing-data mark that must be applied.
  ImageHeader input;
  ImageHeader output;
  /// Its fill is in the units that the kernel works in: stored values if they are copied, else
  /// real.
  Options options;
  /// The type that the input gets if it must be converted.
  ElementType real_type = ElementType::float32;
  /// Whether to check that the output's type, which the user chose, holds the input's range.
  bool checks_range = false;
  /// What NaN becomes in the output, unless it stays NaN.
  std::optional<double> mark;

  /// Whether results must be computed in floating point and go through `finished`, even without
  /// NaN.
  [[nodiscard]] bool needs_finishing() const;
  /// Converts floating-point results, which `working` describes, to frames of the output.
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

/// Converts the fill to the output's stored units. Throws if it does not fit an integer type, where
/// the library would saturate. If the fill is 0 or the output has a scaling, it instead rounds to
/// the nearest level and warns, except for NaN.
PerChannel stored_fill(PerChannel fill, const ImageHeader& output, const Tell& warn);

}  // namespace texwarp::io
