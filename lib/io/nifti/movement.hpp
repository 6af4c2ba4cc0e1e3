// How a resampled image's axes and slices relate to its source's. Writers use this to update
// metadata, such as slice timing, that refers to the old grid.
#pragma once

#include <optional>

#include "io/image/image_header.hpp"

namespace texwarp::io {

/// All answers are empty or false unless the result's `from_source` is known.
class Movement {
 public:
  Movement(const Geometry& source, const Space& result);

  struct Axis {
    int axis = 0;
    bool reversed = false;
  };
  /// The result's axis that is parallel to the given source axis, at any spacing.
  [[nodiscard]] std::optional<Axis> along(int source_axis) const;

  /// Slice k across `axis` of the result lies in slice `first + step * k` of the source.
  struct Slices {
    int axis = 0;
    Index count = 0;
    Index first = 0;
    /// 1 or -1
    Index step = 1;
  };
  /// Empty unless each slice of the result coincides with one of the source, in sequence.
  [[nodiscard]] std::optional<Slices> slices(int source_axis) const;

  /// Whether this axis of the result has the same direction as that axis of the source.
  [[nodiscard]] bool keeps_axis(int axis) const;
  /// Whether the image's content keeps its physical coordinates.
  [[nodiscard]] bool keeps_coordinates() const;
  /// Whether the content keeps both its coordinates and its indices, on a grid of the same size.
  [[nodiscard]] bool keeps_grid() const;
  /// From the source's indices to the result's.
  [[nodiscard]] std::optional<Affine> to_result() const;

  [[nodiscard]] const Size& source_size() const { return source_.size; }

 private:
  /// Whether an error in this column of `from_source_` stays negligible across the whole result.
  [[nodiscard]] bool is_negligible(double error, int column) const;
  [[nodiscard]] bool equals(const Affine& map) const;

  Geometry source_;
  Geometry result_;
  std::optional<Affine> from_source_;
};

}  // namespace texwarp::io
