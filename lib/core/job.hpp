#pragma once

#include <optional>
#include <vector>

#include "core/separable.hpp"

namespace texwarp::detail {

/// One call's work. Its arrays are the caller's, in any memory that the back end takes.
struct Job {
  /// Without `steps`, which each back end places in its own memory.
  Mapping mapping{};
  std::vector<MapStep> steps;
  Array output{};
  Derivatives derivatives{};
  /// Set for an axis-aligned grid.
  std::optional<Separable> separable;
  std::optional<Smoothing> smoothing;

  [[nodiscard]] bool is_batch() const { return mapping.point_rank > 0; }
  [[nodiscard]] bool must_be_separable() const { return separable && separable->required; }
  [[nodiscard]] bool is_affine_grid() const { return !is_batch() && steps.empty(); }
};

}  // namespace texwarp::detail
