#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <texwarp/options.hpp>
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
  /// The step is the inverse of `transform`, which is a warp.
  bool inverted = false;

  /// Whether `transform` alone is the step.
  [[nodiscard]] bool is_plain() const { return !function && !inverted; }
};

using TransformSteps = std::vector<TransformStep>;

/// Why a file cannot be used. With no image at all, points have three coordinates.
inline std::string rank_mismatch(std::string_view axes, int rank) {
  return text("is a ", axes.substr(0, 8), "-D transform, but the image is ", rank, "-D",
              rank == max_rank ? " or is not given" : "");
}

/// Many threads call `move` at once.
TransformStep point_by_point(std::function<Vector(const Vector&)> move);

/// 25 MB of points: a GPU is sent the fields anew for each call.
constexpr Index points_per_call = Index{1} << 20U;

/// Of the options, the device and the threads apply.
void move_points(const TransformSteps& steps, std::vector<Vector>& points, int rank,
                 const Options& hardware);

/// Transforms read from files, with the fields and control points that they borrow.
class TransformChain {
 public:
  /// The chain will be applied to the points of `grid`.
  TransformChain(const Geometry& grid, const Options& hardware)
      : grid_(grid), hardware_{.device = hardware.device, .threads = hardware.threads} {}

  /// It acts on a point after the steps before it. A step that is not plain turns the whole chain
  /// so far into a `CoordinateMap` on the grid.
  void append(const TransformStep& step);

  [[nodiscard]] const Transform& transform() const { return transform_; }

 private:
  Geometry grid_;
  Options hardware_;
  Transform transform_;
  std::vector<std::shared_ptr<const void>> borrowed_;
};

/// Empty unless every step is plain. It borrows from them.
std::optional<Transform> as_one_transform(const TransformSteps& steps);

/// Empty unless every step is affine.
std::optional<Affine> as_one_affine(const TransformSteps& steps);

/// Throws a `Flaw` for a step that is a function.
TransformSteps inverse_of(const TransformSteps& steps);

}  // namespace texwarp::io
