#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <texwarp/transform.hpp>
#include <vector>

#include "io/base/errors.hpp"

namespace texwarp::io {

/// One transform of a file.
struct TransformStep {
  Transform transform;
  /// Owns what the other two borrow.
  std::shared_ptr<const void> storage;
  /// In place of `transform`, for a kind that the library lacks: moves each of the points.
  std::function<void(std::vector<Vector>&)> function;
};

/// Many threads call `move` at once.
TransformStep point_by_point(std::function<Vector(const Vector&)> move);

/// Transforms read from files, with the fields and control points that they borrow.
class TransformChain {
 public:
  /// The chain will be applied to the points of `grid`.
  explicit TransformChain(const Geometry& grid) : grid_(grid) {}

  /// It acts on a point after the steps before it. A `function` turns the whole chain so far into
  /// a `CoordinateMap` on the grid. Errors name `path`.
  void append(const fs::path& path, const TransformStep& step);

  [[nodiscard]] const Transform& transform() const { return transform_; }

 private:
  Geometry grid_;
  Transform transform_;
  std::vector<std::shared_ptr<const void>> borrowed_;
};

/// Empty unless every step is affine.
std::optional<Affine> as_one_affine(const std::vector<TransformStep>& steps);

/// The inverse of the steps of a file, as one affine. Throws `no_inverse` for a warp.
TransformStep inverse_of(const fs::path& path, const std::vector<TransformStep>& steps);
FileError no_inverse(const fs::path& path);

}  // namespace texwarp::io
