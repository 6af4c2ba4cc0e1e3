// Lowers a Transform to the steps that samplers evaluate.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <texwarp/math/mapping.hpp>
#include <texwarp/transform.hpp>
#include <vector>

namespace texwarp::detail {

/// The affine maps that come before and after a transform, and the rank of its points.
struct ChainEnds {
  AffineMap first;
  AffineMap last;
  int rank;
  /// The size of the output if it is a grid, and otherwise zeros.
  Triple<Index> grid{};
};

struct StepSummary {
  /// Empty for an affine step.
  std::optional<MapStep::Kind> kind;
  Index items = 1;
  const ImageView* field = nullptr;
};
StepSummary summary_of(const Step& step);

/// Whether any step differs between items. Throws unless every step has 1 item or `items`.
bool differs_by_item(const Transform& transform, Index items);

/// Appends the non-affine steps of one item's transform to `steps`, and returns the affine map that
/// precedes them. Consecutive affine maps are multiplied into one.
AffineMap lower_chain(const Transform& transform, Index item, const ChainEnds& ends,
                      std::vector<MapStep>& steps);

bool same_step(const MapStep& a, const MapStep& b);

std::string_view name_of(MapStep::Kind kind);

}  // namespace texwarp::detail
