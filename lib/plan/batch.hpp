// Makes requests for grids, out of one item or many.
#pragma once

#include <array>

#include "core/chain.hpp"
#include "plan/request.hpp"

namespace texwarp::detail {

/// Lowers the item's transform, and appends it to the request's items. Its chain is shared with the
/// item before if it is the same.
void add_item(Request& request, const Array& image, const Array& output, const Transform& transform,
              Index number, const ChainEnds& ends);

/// Works out all that follows from the items, of which there is at least one. Throws if an output
/// overlaps a field.
void close_batch(Request& request);

/// Whether the spec is in float, and a low-pass has more taps than a float can sum.
bool needs_double(const Request& request);

/// The rounding error of a sum in float reaches 3e-6 of the range at this many terms, and 1e-5 at
/// four times as many.
constexpr int most_taps_in_float = 8192;

/// Items of one kind are `Likeness::alike`, unless they are `LowPass::transposed`.
using ItemKind = std::array<Index, 17>;
ItemKind kind_of(const Item& item);

/// The request for some of the items. No output overlaps an image.
Request part_of(const Request& request, std::span<const Index> items);

struct LowPassPlan {
  std::optional<Separable> separable;
  std::optional<Smoothing> smoothing;
  bool is_local = false;
};
LowPassPlan plan_passes(const Request& request, const Item& item);

/// The passes of the transform, or of each item's own. Empty unless all grids are axis-aligned, and
/// where the items differ, with their axes in the image's order.
std::vector<Separable> aligned_plans(const Request& request);

}  // namespace texwarp::detail
