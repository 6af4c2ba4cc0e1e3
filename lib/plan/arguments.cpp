#include "plan/arguments.hpp"

#include <algorithm>
#include <limits>

#include "core/affine_map.hpp"
#include "core/arrays.hpp"
#include "core/fail.hpp"

namespace texwarp::detail {
namespace {

bool is_real(ElementType type) {
  return type == ElementType::float32 || type == ElementType::float64;
}

void take_points(Request& request, const Points& points) {
  if (points.rank < 1 || points.rank > max_rank) {
    reject("points have rank ", points.rank, "; it must be 1 to ", max_rank);
  }
  if (!is_real(points.type)) {
    reject("points are ", name(points.type), "; they must be float32 or float64");
  }
  if (points.count < 0) {
    reject("points have a count of ", points.count);
  }
  request.mapping.point_rank = points.rank;
  for (int a = 0; a < points.rank; ++a) {
    const ImageView axis(points.axes[a], points.type, {points.count});
    request.mapping.points[a] = input_array(axis.with_strides({points.stride}), "points");
  }
}

void check_channels(const ImageView& view, Index channels, std::string_view what) {
  if (view.channels != channels) {
    reject(what, " has ", view.channels, " channel(s) but must have ", channels);
  }
}

void check_shape(const ImageView& view, const Size& size, Index channels, std::string_view what) {
  if (view.size() != size) {
    reject(what, " has size ", view.size(), " but must have size ", size);
  }
  check_channels(view, channels, what);
}

Array shaped_output(const ImageView& view, const Size& size, Index channels,
                    std::string_view what) {
  const Array array = output_array(view, what);
  check_shape(view, size, channels, what);
  return array;
}

Array real_output(const ImageView& view, const Size& size, Index channels, std::string_view what) {
  const Array array = shaped_output(view, size, channels, what);
  if (!is_real(view.type)) {
    reject(what, " is ", name(view.type), "; it must be float32 or float64");
  }
  return array;
}

/// The largest n such that the type holds every integer from 0 to n exactly.
double largest_count(ElementType type) {
  return with_element(type, []<class Traits>(Traits) {
    if constexpr (Traits::is_integer) {
      return static_cast<double>(Traits::highest);
    } else {
      return sizeof(typename Traits::Type) == 2
                 ? 0x1p11
                 : (sizeof(typename Traits::Type) == 4 ? 0x1p24 : 0x1p53);
    }
  });
}

Index output_channels(const Spec& spec, const ImageView& output) {
  const Index channels = spec.domain.channels;
  if (spec.argmax && static_cast<double>(channels - 1) > largest_count(output.type)) {
    reject("argmax over ", channels, " channels needs an output type that holds ", channels - 1,
           ", which ", name(output.type), " does not");
  }
  return spec.argmax ? 1 : channels;
}

/// Throws if an output overlaps another output, the points or a field. Points and fields are still
/// being read while the outputs are written.
void check_apart(const Request& request) {
  const Array* outputs[] = {&request.output, &request.derivatives.gradients,
                            &request.derivatives.hessians};
  for (int o = 0; o <= request.derivatives.order; ++o) {
    for (int other = 0; other < o; ++other) {
      if (overlap(*outputs[o], *outputs[other])) {
        reject("values, gradients and hessians must not overlap in memory");
      }
    }
    for (int a = 0; a < request.mapping.point_rank; ++a) {
      if (overlap(*outputs[o], request.mapping.points[a])) {
        reject("an output and the points overlap in memory");
      }
    }
    for (const MapStep& step : request.steps) {
      if (std::ranges::any_of(step.arrays.at,
                              [&](const Array& field) { return overlap(*outputs[o], field); })) {
        reject("the output and a field of the transform overlap in memory");
      }
    }
  }
}

void take_queried(Request& request, const Transform& transform) {
  request.spec.domain.outside = Outside::extend;
  differs_by_item(transform, 1);
  request.mapping.affine =
      lower_chain(transform, 0, {identity_map, identity_map, request.query.rank}, request.steps);
  request.mapping.step_count = static_cast<int>(request.steps.size());
  check_apart(request);
  bool is_invertible = invert(request.mapping.affine).has_value();
  for (const MapStep& step : request.steps) {
    using enum MapStep::Kind;
    constexpr std::array known{divide, displacement, bspline, coordinates, slices};
    if (request.query.kind != Query::Kind::position && std::ranges::count(known, step.kind) == 0) {
      refuse("a ", name_of(step.kind), " has no inverse or Jacobian here");
    }
    is_invertible = is_invertible && invert(step.after);
  }
  if (request.query.kind == Query::Kind::inverse && !is_invertible) {
    reject("the transform has a singular matrix, so it has no inverse");
  }
}

void check_differentiable(const Spec& spec, int order) {
  if (spec.method != Method::spline) {
    refuse("kernel ", kernel_names(spec), " has no derivatives");
  }
  if (spec.argmax || spec.precision == Precision::hardware) {
    refuse("derivatives cannot be combined with ", spec.argmax ? "argmax" : "precision hardware");
  }
  for (int a = 0; order == 2 && a < spec.domain.rank; ++a) {
    if (spec.kernel[a].family() != Kernel::Family::bspline || spec.kernel[a].taps() < 3) {
      refuse("second derivatives need a B-spline of order 2 or more, not ", kernel_names(spec));
    }
  }
}

/// Turns a batch whose items share a transform with a field into one image with more channels. That
/// is quicker, since channels share their positions. Returns nothing if the strides do not allow
/// it, or if it would change the result.
std::optional<Request> as_channels(const Signal& signal, const Transform& transform,
                                   const Array& output, Index items, Index output_stride) {
  const Spec& spec = signal.spec;
  const auto has_field = [](const Step& step) { return summary_of(step).field != nullptr; };
  // One thread computes all channels of an output, so fewer outputs would leave a GPU idle.
  constexpr Index least_outputs = 1 << 12;
  const auto follows = [](const Array& array, Index stride) {
    return array.channels == 1 || stride == array.channels * array.channel_stride;
  };
  if (items == 1 || signal.items != items || std::ranges::none_of(steps_of(transform), has_field) ||
      output.pixels() < least_outputs || spec.argmax || spec.needs_range() ||
      spec.precision == Precision::fast || spec.fill.size() > 1 ||
      !follows(signal.image, signal.item_stride) || !follows(output, output_stride)) {
    return std::nullopt;
  }
  const auto fold = [&](Array array, Index stride) {
    array.channel_stride = array.channels == 1 ? stride : array.channel_stride;
    array.channels *= items;
    return array;
  };
  Request request{.spec = spec,
                  .source = {fold(signal.image, signal.item_stride), {}},
                  .output = fold(output, output_stride)};
  request.spec.domain.channels *= items;
  return request;
}

}  // namespace

Signal signal_of(const ImageView& image, ElementType result, const Options& options,
                 const Conventions& conventions) {
  const Array first = first_input(image, "image");
  Spec spec =
      make_spec({image.size(), image.channels, image.type, {}},
                result == ElementType::float64 ? result : compute_type_for(image.type), options);
  spec.area = conventions.area;
  spec.cuts = conventions.cuts;
  spec.rim_width = conventions.rim_width;
  spec.method = conventions.rim_width > 0 ? Method::rim : spec.method;
  spec.domain.always_a_sample = conventions.always_a_sample;
  spec.given_inside = conventions.inside.has_value();
  for (int a = 0; conventions.inside && a < image.rank(); ++a) {
    spec.domain.inside[a] = (*conventions.inside)[a];
  }
  return {std::move(spec), point_to_index(image.geometry, "image"), first, image.items,
          image.items > 1 ? image.item_stride : 0};
}

ChainEnds ends_of(const Geometry& output, const AffineMap& to_index, int rank) {
  const Size& size = output.size;
  if (size.rank() > rank) {
    reject("output has rank ", size.rank(), ", more than the image's rank of ", rank);
  }
  AffineMap to_point = index_to_point(output, rank, "output");
  for (auto& row : to_point.m) {
    std::fill(row + size.rank(), row + max_rank, 0.0);
  }
  return {to_point, to_index, rank, {{size[0], size[1], size[2]}}};
}

Array grid_output(const Spec& spec, const ImageView& output) {
  const Array first = first_output(output, "output");
  check_channels(output, output_channels(spec, output), "output");
  return first;
}

Request grid_request(const Signal& signal, const Transform& transform, const ImageView& output,
                     Purpose purpose) {
  const bool is_read = purpose == Purpose::adjoint || purpose == Purpose::position_gradients;
  const Array first = is_read ? first_input(output, "values") : grid_output(signal.spec, output);
  if (is_read) {
    check_channels(output, signal.spec.domain.channels, "values");
  }
  const Index items = output.items;
  if (signal.items != 1 && signal.items != items) {
    reject("image has ", signal.items, " items, but the output has ", items);
  }
  if (items > std::numeric_limits<int>::max()) {
    refuse("a batch has at most 2^31 - 1 items, not ", items);
  }
  const bool differs = differs_by_item(transform, items);
  const ChainEnds ends = ends_of(output.geometry, signal.to_index, signal.spec.domain.rank);
  std::optional<Request> folded =
      differs || purpose == Purpose::position_gradients
          ? std::nullopt
          : as_channels(signal, transform, first, items, output.item_stride);
  Request request = folded ? std::move(*folded)
                           : Request{.spec = signal.spec,
                                     .source = {signal.image, {}},
                                     .store = signal.store,
                                     .output = first,
                                     .one_transform = !differs};
  if (items == 0) {
    return {.spec = std::move(request.spec)};
  }
  request.purpose = purpose;
  request.items.reserve(folded ? 1 : items);
  add_item(request, request.image(), request.output, transform, 0, ends);
  for (Index i = 1; !folded && i < items; ++i) {
    const Array image = moved_by(signal.image, i * signal.item_stride);
    const Array to = moved_by(first, i * output.item_stride);
    if (differs) {
      add_item(request, image, to, transform, i, ends);
    } else {
      request.items.push_back(request.items[0]);
      request.items.back().image = image;
      request.items.back().output = to;
    }
  }
  close_batch(request);
  request.item_count = items;
  return request;
}

Request point_request(const Signal& signal, const Points& points, const PointOutputs& outputs,
                      Purpose purpose) {
  const Spec& spec = signal.spec;
  const int rank = spec.domain.rank;
  const Index channels = output_channels(spec, outputs.values);
  Request request{
      .purpose = purpose, .spec = spec, .source = {signal.image, {}}, .store = signal.store};
  take_points(request, points);
  if (signal.items != 1) {
    reject("image is a batch of ", signal.items, " items, which this call does not take");
  }
  if (points.rank != rank) {
    reject("points have rank ", points.rank, " but the image has rank ", rank);
  }
  if (spec.antialias) {
    refuse("antialias needs a grid, not a list of points");
  }
  request.mapping.affine = points.indices ? identity_map : signal.to_index;
  if (purpose == Purpose::adjoint) {
    request.output = input_array(outputs.values, "values");
    check_shape(outputs.values, {points.count}, channels, "values");
    return request;
  }
  request.output = shaped_output(outputs.values, {points.count}, channels, "values");
  if (outputs.gradients != nullptr) {
    Derivatives& derivatives = request.derivatives;
    derivatives.order = outputs.hessians != nullptr ? 2 : 1;
    check_differentiable(spec, derivatives.order);
    derivatives.gradients =
        real_output(*outputs.gradients, {rank, points.count}, channels, "gradients");
    if (outputs.hessians != nullptr) {
      derivatives.hessians =
          real_output(*outputs.hessians, {rank, rank, points.count}, channels, "hessians");
    }
  }
  check_apart(request);
  request.overwrites_image = overlap(request.image(), request.output);
  return request;
}

Request query_request(Query::Kind kind, const Transform& transform, const Points& points,
                      const ImageView& moved) {
  Request request{.purpose = Purpose::query, .query = {kind, points.rank}};
  take_points(request, points);
  if (kind == Query::Kind::determinant) {
    request.output = real_output(moved, {points.count}, 1, "determinant");
  } else {
    const Array table = real_output(moved, {points.rank, points.count}, 1, "moved");
    request.output = table;
    request.output.size = {{points.count, 1, 1}};
    request.output.stride = {{table.stride[1], 0, 0}};
    request.output.channels = points.rank;
    request.output.channel_stride = table.stride[0];
  }
  take_queried(request, transform);
  return request;
}

Request query_request(Query::Kind kind, const Transform& transform, const ImageView& output) {
  const bool is_field = kind != Query::Kind::determinant;
  const std::string_view what = is_field ? "field" : "determinant";
  const int rank = output.rank();
  Request request{.purpose = Purpose::query,
                  .output = real_output(output, output.size(), is_field ? rank : 1, what),
                  .query = {kind, rank, index_to_point(output.geometry, rank, what)}};
  take_queried(request, transform);
  return request;
}

}  // namespace texwarp::detail
