#include "cuda/adjoint/walk.hpp"

#include <algorithm>
#include <cmath>

#include "core/affine_map.hpp"
#include "cuda/positions/column_plan.hpp"
#include "cuda/runtime/transfers.hpp"

namespace texwarp::detail::cuda {
namespace {

using Kind = MapStep::Kind;

/// Sets `to.knots`. Returns false unless each output axis runs along the same axis of the control
/// grid, at 0 to 1 control points per output.
bool find_knots(const AffineMap& map, int rank, WalkMap& to) {
  for (int a = 0; a < rank; ++a) {
    for (int b = 0; b < rank; ++b) {
      if (a == b ? !(map.m[a][a] >= 0 && map.m[a][a] <= 1) : map.m[a][b] != 0) {
        return false;
      }
    }
    to.knots[a][0] = map.m[a][a];
    to.knots[a][1] = map.m[a][max_rank];
  }
  return true;
}

/// Returns nothing if the item's transform is not of the form of a `WalkMap`. Also sets the array
/// layouts in `walk`.
std::optional<WalkMap> map_of(const Request& request, const Item& item, Walk& walk) {
  std::span<const MapStep> steps = request.steps_of(item);
  WalkMap map{item.affine, identity_map};
  if (!steps.empty() && steps.back().kind == Kind::held_affine) {
    if (!is_identity(steps.back().after)) {
      return std::nullopt;
    }
    walk.matrix = steps.back().arrays[0];
    map.matrix = walk.matrix.data;
    steps = steps.first(steps.size() - 1);
  }
  if (steps.empty()) {
    return map;
  }
  const MapStep& step = steps[0];
  const bool deforms = step.kind == Kind::bspline || step.kind == Kind::summed;
  const bool shifts = step.kind == Kind::displacement || step.kind == Kind::coordinates ||
                      step.kind == Kind::summed;
  if (steps.size() > 1 || !(deforms || shifts)) {
    return std::nullopt;
  }
  const AffineMap entry = compose(item.affine, step.before);
  if (deforms) {
    walk.control = step.arrays[0];
    map.control = static_cast<const float*>(walk.control.data);
    if (walk.control.type != ElementType::float32 ||
        !find_knots(entry, request.spec.domain.rank, map)) {
      return std::nullopt;
    }
  }
  if (shifts) {
    walk.field = step.arrays[deforms ? 1 : 0];
    const std::optional<Index> first =
        own_entries(deforms ? item.affine : entry, walk.field, item.output.size);
    if (!first || walk.field.type != ElementType::float32) {
      return std::nullopt;
    }
    map.field = static_cast<const float*>(walk.field.data) + *first;
  }
  map.position = compose(step.kind == Kind::coordinates ? AffineMap{} : item.affine, step.after);
  map.turn = step.after;
  return map;
}

}  // namespace

Walk plan_walk(const Request& request, const SplineTask<float>& task, const Queue& queue) {
  Walk general{.length = longest_walk};
  for (int a = 0; a < max_rank; ++a) {
    general.to_first_tap[a] =
        (task.kernel[a].shift + tie_tolerance - lead_of(task.width)) * fixed_one;
  }
  if (request.has_points()) {
    return general;
  }
  Walk walk = general;
  std::vector<WalkMap> maps;
  for (Index i = 0; i < (request.one_transform ? 1 : request.size()); ++i) {
    Walk own{};
    const std::optional<WalkMap> map = map_of(request, request.item(i), i == 0 ? walk : own);
    if (!map ||
        (i > 0 && !(same_layout(own.field, walk.field) && same_layout(own.control, walk.control) &&
                    same_layout(own.matrix, walk.matrix)))) {
      return general;
    }
    maps.push_back(*map);
  }
  walk.is_inline = walk.control.data == nullptr;
  walk.only = maps[0];
  walk.each = maps.size() > 1
                  ? upload_list(std::ssize(maps), queue, [&](Index i) { return maps[i]; })
                  : nullptr;
  return walk;
}

bool can_walk(const Request& request) {
  const Spec& spec = request.spec;
  const Triple<Index> stored = spec.domain.stored_size();
  const Array& image = request.image();
  Index reach = (stored[0] + 8) * stored[1] * stored[2];
  for (int a = 0; a < max_rank; ++a) {
    reach += image.size[a] * std::abs(image.stride[a]);
  }
  return spec.method == Method::spline && !spec.is_wide() && spec.domain.rank > 1 &&
         spec.width <= 6 && spec.domain.fills() && request.output.type == ElementType::float32 &&
         reach < Index{1} << 31 && std::ranges::max(stored.at) < Index{1} << 29 &&
         std::ranges::max(request.output.size.at) < Index{1} << 30;
}

WalkBlock walk_block(const Request& request, Triple<int> threads, int length) {
  const int along = request.spec.domain.rank - 1;
  const auto covers = [&](int a, Index count) {
    return count * (a == along ? length : 1) >= request.output.size[a];
  };
  // Threads that would lie past the output on one axis move to the first axis that can use them.
  int spare = 1;
  for (int a = 0; a < max_rank; ++a) {
    for (; threads[a] > 1 && covers(a, threads[a] / 2); spare *= 2) {
      threads[a] /= 2;
    }
  }
  constexpr int most_along_z = 64;  // CUDA's limit
  for (int a = 0; a < max_rank; ++a) {
    for (; spare > 1 && !covers(a, threads[a]) && threads[2] < most_along_z; spare /= 2) {
      threads[a] *= 2;
    }
  }
  threads[0] *= spare;
  WalkBlock block{threads, threads};
  block.outputs[along] *= length;
  return block;
}

}  // namespace texwarp::detail::cuda
