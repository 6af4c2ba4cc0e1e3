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
  /// Owns the memory that `transform` or `function` borrows.
  std::shared_ptr<const void> storage;
  /// If set, it is used instead of `transform`, and moves the points in place. It serves for the
  /// kinds of transform that the library lacks.
  std::function<void(std::vector<Vector>&)> function;
  /// If set, the step is the inverse of `transform`, which is not affine and is inverted
  /// numerically.
  bool inverted = false;

  /// Whether `transform` alone is the step.
  [[nodiscard]] bool is_plain() const { return !function && !inverted; }
};

using TransformSteps = std::vector<TransformStep>;

/// The message for a transform of the wrong rank. If no image is given, the rank is taken to be 3.
inline std::string rank_mismatch(std::string_view axes, int rank) {
  return text("is a ", axes.substr(0, 8), "-D transform, but the image is ", rank, "-D",
              rank == max_rank ? " or is not given" : "");
}

/// A step that applies `move` to each point. Many threads call `move` at once.
TransformStep point_by_point(std::function<Vector(const Vector&)> move);

/// Points go to the library in chunks of 25 MB. They are this large because each call uploads the
/// fields to the GPU again.
constexpr Index points_per_call = Index{1} << 20U;

/// Applies the steps to the points in place. Only the device and the threads of `hardware` apply.
void move_points(const TransformSteps& steps, std::vector<Vector>& points, int rank,
                 const Options& hardware);

/// Transforms read from files, with the fields and control points that they borrow.
class TransformChain {
 public:
  /// The chain will be applied to the points of `grid`.
  TransformChain(const Geometry& grid, const Options& hardware)
      : grid_(grid), hardware_{.device = hardware.device, .threads = hardware.threads} {}

  /// Adds a step that acts after the earlier ones. If it is not plain, the whole chain so far is
  /// evaluated on the grid, and replaced by a `CoordinateMap`.
  void append(const TransformStep& step);

  [[nodiscard]] const Transform& transform() const { return transform_; }

 private:
  Geometry grid_;
  Options hardware_;
  Transform transform_;
  std::vector<std::shared_ptr<const void>> borrowed_;
};

/// Joins the steps into a transform that borrows their memory. Empty unless every step is plain.
std::optional<Transform> as_one_transform(const TransformSteps& steps);

/// Empty unless every step is affine.
std::optional<Affine> as_one_affine(const TransformSteps& steps);

/// Throws a `Flaw` for a step that is a function.
TransformSteps inverse_of(const TransformSteps& steps);

}  // namespace texwarp::io
