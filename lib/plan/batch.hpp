// Builds the request to resample one item, or a batch of items, onto a grid.
#pragma once

#include <array>

#include "core/chain.hpp"
#include "plan/request.hpp"

namespace texwarp::detail {

/// Converts the transform of item `number` to internal steps, and appends the item to the request.
/// If its steps equal those of the previous item, the two share them.
void add_item(Request& request, const Array& image, const Array& output, const Transform& transform,
              Index number, const ChainEnds& ends);

/// Completes the request after its last `add_item`; it needs at least one. Throws if an output
/// overlaps a field.
void close_batch(Request& request);

/// Whether the request computes in float but has a low-pass with too many taps to sum in float.
bool needs_double(const Request& request);

/// The rounding error of a sum in float reaches 3e-6 of the range at this many terms, and 1e-5 at
/// four times as many.
constexpr int most_taps_in_float = 8192;

/// A key made of an item's layouts and its kind of low-pass. Items with equal keys are
/// `Likeness::alike`, unless they are `LowPass::transposed` and have transforms of their own.
using ItemKind = std::array<Index, 17>;
ItemKind kind_of(const Item& item);

/// The request for some of the items. The caller must ensure that no output overlaps an image.
Request part_of(const Request& request, std::span<const Index> items);

struct LowPassPlan {
  std::optional<Separable> separable;
  std::optional<Smoothing> smoothing;
  bool is_local = false;
};
LowPassPlan plan_passes(const Request& request, const Item& item);

/// The separable passes of the shared transform, or of each item's own. Empty if any grid is not
/// axis-aligned, or if the items have their own transforms and one of those permutes the axes.
std::vector<Separable> aligned_plans(const Request& request);

}  // namespace texwarp::detail
