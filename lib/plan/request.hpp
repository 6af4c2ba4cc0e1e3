// A request is one call's work, after its arguments have been checked. Its arrays are the caller's,
// and planning depends only on their layouts.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <texwarp/math/discrete_sampler.hpp>
#include <vector>

#include "core/math/query.hpp"
#include "core/math/transposed.hpp"
#include "core/pyramid.hpp"

namespace texwarp::detail {

class Store;

enum class Purpose {
  sample,
  antialias,           ///< To sample, with a low-pass that differs from output to output.
  derivative,          ///< To sample the spec's derivative.
  adjoint,             ///< The output is read, and the image is written.
  position_gradients,  ///< The image and the output are read, and `gradients` is written.
  prefilter,           ///< The output receives the image's coefficients, with any halo.
  load,                ///< The image goes into the store, and there is no output.
  query,               ///< The output is the answer to `query`, and there is no image.
};

/// The low-pass that an item needs. `stretched`: separable passes with a wider kernel.
/// `transposed`: the same, with the axes permuted. `smoothed`: Gaussian passes before sampling.
/// `local`: a filter that differs from output to output.
enum class LowPass { none, stretched, smoothed, transposed, local };

struct Item {
  Array image;
  Array output;
  AffineMap affine;
  /// The item's range within the request's `steps`.
  int first_step;
  int step_count;
  LowPass low_pass;
};

/// What the items of a batch have in common, from the most to the least.
enum class Likeness {
  single,  ///< There is no batch.
  alike,   ///< The items have the same layouts and the same kind of low-pass.
  plain,   ///< The layouts differ, but no item needs a low-pass.
  unlike,
};

struct Request {
  Purpose purpose = Purpose::sample;
  Spec spec{};
  /// To sample, there is either an image or a store.
  Source source{};
  Store* store = nullptr;
  /// Its pointer to the steps is unset, because each back end places `steps` in its own memory.
  Mapping mapping{};
  std::vector<MapStep> steps;
  Array output{};
  Derivatives derivatives{};
  Query query{};
  /// `separable` is set for an axis-aligned grid, and `smoothing` for `LowPass::smoothed`. If the
  /// items have their own transforms, both describe the first item, and only tell the kind of
  /// low-pass.
  std::optional<Separable> separable;
  std::optional<Smoothing> smoothing;
  /// For `LowPass::local`: the pyramid's levels after the image itself.
  std::vector<PyramidLevel> pyramid;
  /// These are not copied between host and device, so they must be on the request's device.
  PositionGradients gradients{};
  /// For an adjoint: adds to the image, which holds the result of an earlier part of the batch.
  bool adds_to_image = false;
  /// An output shares memory with an image.
  bool overwrites_image = false;

  /// Empty unless there are several items. The members above describe the first item.
  std::vector<Item> items;
  Likeness likeness = Likeness::single;
  bool one_image = true;
  bool one_transform = true;
  /// For `path()`: the number of items, even if they have been turned into channels.
  Index item_count = 1;

  [[nodiscard]] const Array& image() const { return source.array; }
  [[nodiscard]] bool has_points() const { return mapping.point_rank > 0; }
  [[nodiscard]] bool is_affine_grid() const { return !has_points() && steps.empty(); }
  /// The first item's chain starts with a displacement field, a deformation or a coordinate map.
  [[nodiscard]] bool has_field() const {
    using enum MapStep::Kind;
    return !steps.empty() && (steps[0].kind == displacement || steps[0].kind == bspline ||
                              steps[0].kind == coordinates);
  }
  /// Whether the chain has a kind of step that only PyTorch's operators make.
  [[nodiscard]] bool has_learnt_steps() const {
    return std::ranges::any_of(steps, [](const MapStep& step) {
      return step.kind == MapStep::Kind::summed || step.kind == MapStep::Kind::held_affine;
    });
  }
  [[nodiscard]] bool reads_output() const {
    return purpose == Purpose::adjoint || purpose == Purpose::position_gradients;
  }
  /// Whether the request can be cut into tiles of its output.
  [[nodiscard]] bool can_be_cut() const {
    return purpose == Purpose::sample && !has_learnt_steps();
  }
  [[nodiscard]] bool must_be_separable() const { return separable && separable->required; }
  /// Whether any sampler that sums taps in software can compute the result.
  [[nodiscard]] bool is_plain_sum() const {
    return spec.method == Method::spline && spec.precision != Precision::hardware &&
           derivatives.order == 0 && !must_be_separable();
  }

  [[nodiscard]] Index size() const { return items.empty() ? 1 : std::ssize(items); }
  [[nodiscard]] Index images() const { return one_image ? 1 : size(); }
  [[nodiscard]] Item item(Index number) const {
    return items.empty() ? Item{image(), output, mapping.affine, 0, mapping.step_count, {}}
                         : items[number];
  }
  [[nodiscard]] std::span<const MapStep> steps_of(const Item& item) const {
    return std::span(steps).subspan(item.first_step, item.step_count);
  }
};

enum class Access { read, write };

/// Calls `visit(array, access)` for each array that has elements: images, then fields and points,
/// then outputs. If the request is not const, `visit` may change the arrays.
template <class AnyRequest, class Visit>
void for_each_array(AnyRequest& request, const Visit& visit) {
  const auto offer = [&](auto& array, Access access) {
    if (array.elements() > 0) {
      visit(array, access);
    }
  };
  const Access to_image = request.purpose == Purpose::adjoint ? Access::write : Access::read;
  const Access to_output = request.reads_output() ? Access::read : Access::write;
  const bool writes_one_image = to_image == Access::write && request.one_image;
  offer(request.source.array, to_image);
  for (auto& item : std::span(request.items).subspan(request.items.empty() ? 0 : 1)) {
    if (!writes_one_image) {
      offer(item.image, to_image);
    } else if constexpr (!std::is_const_v<AnyRequest>) {
      item.image = request.source.array;
    }
  }
  for (auto& step : request.steps) {
    for (auto& array : step.arrays.at) {
      offer(array, Access::read);
    }
  }
  for (auto& axis : request.mapping.points.at) {
    offer(axis, Access::read);
  }
  offer(request.output, to_output);
  for (auto& item : std::span(request.items).subspan(request.items.empty() ? 0 : 1)) {
    offer(item.output, to_output);
  }
  offer(request.derivatives.gradients, Access::write);
  offer(request.derivatives.hessians, Access::write);
  if constexpr (!std::is_const_v<AnyRequest>) {
    if (!request.items.empty()) {
      request.items[0].image = request.source.array;
      request.items[0].output = request.output;
    }
  }
}

/// The request as a `Task`, without the parts that the back end must place in its own memory:
/// steps, items, fills and ranges.
inline Task make_task(const Request& request) {
  const Spec& spec = request.spec;
  return {spec.domain,
          request.mapping,
          {request.output, {spec.fill[0], nullptr}, nullptr, spec.rounding, spec.clip, spec.argmax},
          {}};
}

inline DiscreteTask discrete_task(const Spec& spec, const Task& task, const Array& image) {
  DiscreteTask discrete{task, image, spec.method, {}, LabelTies{}, spec.width, spec.rim_width};
  for (int a = 0; a < max_rank; ++a) {
    const Kernel& kernel = spec.kernel[a < spec.domain.rank ? a : 0];
    discrete.gaussian[a] = {kernel.sigma(), kernel.sigma() * kernel.alpha()};
    if (kernel == Kernel::nearest()) {
      discrete.nearest_axes |= 1 << a;
    } else {
      discrete.ties = kernel.ties();
    }
  }
  return discrete;
}

}  // namespace texwarp::detail
