// Lowers a Transform to the steps that samplers evaluate.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <texwarp/math/mapping.hpp>
#include <texwarp/transform.hpp>
#include <vector>

namespace texwarp::detail {

/// What a transform stands between.
struct ChainEnds {
  AffineMap first;
  AffineMap last;
  int rank;
  /// Of the output, if it is a grid.
  Triple<Index> grid{};
};

struct StepSummary {
  /// Nothing for an affine step.
  std::optional<MapStep::Kind> kind;
  Index items = 1;
  const ImageView* field = nullptr;
};
StepSummary summary_of(const Step& step);

/// Whether a step differs from item to item. Throws unless each has one item or `items`.
bool differs_by_item(const Transform& transform, Index items);

/// Appends the steps of one item that are not affine, and returns the affine map before them.
/// Neighbouring affines are multiplied out.
AffineMap lower_chain(const Transform& transform, Index item, const ChainEnds& ends,
                      std::vector<MapStep>& steps);

bool same_step(const MapStep& a, const MapStep& b);

std::string_view name_of(MapStep::Kind kind);

}  // namespace texwarp::detail
