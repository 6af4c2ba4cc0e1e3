#include "plan/tiling/tiling.hpp"

#include "plan/tiling/sizing.hpp"

namespace texwarp::detail {
namespace {

using Form = Route::Form;

/// Larger tiles save little halo, and leave the bus idle for longer at the start and the end.
constexpr double most_useful_bytes = 2e9;

constexpr Triple<Index> one_output{{1, 1, 1}};

/// The memory needed for a single output. It ignores the two CPU paths that need none, because a
/// window at an edge may be too small for them.
double least_bytes(const Request& request, const Queue& given) {
  Options options = given.options;
  options.paths = [&](std::string_view path) {
    return path == "gather, in place" || path == "general, in place" ? Favour::avoid
                                                                     : given.favours(path);
  };
  const Queue queue{given.backend, options,       given.threads,
                    given.stream,  given.scratch, given.capturing};
  const Sizing tile(request, queue);
  double least = tile.bytes(tile.window({}), one_output);
  if (can_be_scattered(request)) {
    const Sizing brick(brick_request(request), queue);
    least = std::max(least, brick.bytes(brick.window({{2, 2, 2}}), one_output));
  }
  return least;
}

/// Halves the channels until there is room for tiles that are not mostly halo. Splitting by channel
/// adds no halo, whereas making the tiles smaller does.
Index channels_at_a_time(const Request& request, const Queue& queue, double limit) {
  Index count = request.spec.domain.channels;
  const auto is_roomy = [&](const Request& some) {
    return Sizing(some, queue).is_roomy(limit) && least_bytes(some, queue) <= limit;
  };
  while (count > 1 && !request.spec.argmax && request.store == nullptr &&
         !is_roomy(some_channels(request, 0, count))) {
    count = divide_up(count, 2);
  }
  return count;
}

/// How many tiles run at once. Each lane has a thread and a stream, so that one can upload while
/// another computes and a third downloads.
int lanes_for(const Request& request, const Sizing& sizing, const Queue& queue, double limit) {
  const Backend& backend = queue.backend;
  const bool copies = backend.stages(request.output) || sizing.field_bytes() > 0 ||
                      (request.store == nullptr && backend.stages(request.image()));
  int lanes = copies ? std::min(most_gpu_lanes, queue.threads.count) : 1;
  while (lanes > 1 && !sizing.is_roomy(limit / lanes - block_alignment)) {
    --lanes;
  }
  return lanes;
}

}  // namespace

bool can_be_scattered(const Request& request) {
  return !request.must_be_separable() && !request.smoothing && request.derivatives.order == 0 &&
         request.spec.method != Method::rim;
}

Request some_channels(const Request& request, Index first, Index count) {
  Request some = request;
  Spec& spec = some.spec;
  // `fast` gains nothing here: the windows differ in shape, so no texture would be reused.
  spec.precision = spec.precision == Precision::fast ? Precision::exact : spec.precision;
  some.item_count = 1;
  if (count == spec.domain.channels) {
    return some;
  }
  spec.domain.channels = count;
  if (spec.fill.size() > 1) {
    spec.fill.assign(request.spec.fill.begin() + first, request.spec.fill.begin() + first + count);
  }
  some.source.array = crop_channels(request.image(), first, count);
  some.output = crop_channels(request.output, first, count);
  return some;
}

Route plan_cut(const Request& request, const Queue& queue, double limit) {
  // A texture is allocated in addition to the workspace, and may be as large.
  const double share =
      request.spec.precision == Precision::hardware && request.store == nullptr ? 0.5 : 1;
  double room = std::min(limit, static_cast<double>(queue.backend.total_bytes())) * share;
  Route route{.form = Form::tiles, .channels = channels_at_a_time(request, queue, room)};
  const Request some = some_channels(request, 0, route.channels);
  const double least = least_bytes(some, queue);
  if (least > room) {
    fail(ErrorCode::out_of_memory, "the smallest tile of this job needs ",
         std::llround(least / share), " bytes on ", queue.backend.device().name(),
         ", but the memory budget or the free memory is ", std::llround(room / share));
  }
  const Sizing sizing(some, queue);
  if (request.has_points() && request.store == nullptr &&
      sizing.bytes(request.image().size, one_output) > room / 2) {
    route.form = Form::bricks;
  } else if (room > most_gpu_lanes * (least + block_alignment)) {
    route.lanes = lanes_for(some, sizing, queue, room);
  }
  room = route.lanes > 1 ? room / route.lanes - block_alignment : room;
  room = room > most_useful_bytes && sizing.is_roomy(most_useful_bytes) ? most_useful_bytes : room;
  route.lane_bytes = static_cast<std::size_t>(room);
  route.texture_bytes = share < 1 ? route.workspace_bytes() : 0;
  if (route.form == Form::tiles && request.steps.empty()) {
    route.tile = sizing.best_tile(some, room).size;
  }
  return route;
}

std::optional<Route> plan_to_read_less(const Request& request, const Route& whole,
                                       const Queue& queue) {
  constexpr Index least_samples = Index{1} << 21;
  const Spec& spec = request.spec;
  const Array& image = request.image();
  if (request.purpose != Purpose::sample || whole.lane_bytes == 0 || !request.items.empty() ||
      image.pixels() < max_of(least_samples, 4 * request.output.pixels()) ||
      !request.steps.empty() || spec.precision == Precision::hardware ||
      spec.method == Method::rim || request.overwrites_image) {
    return std::nullopt;
  }
  if (queue.backend.is_gpu() && image.residence.on_gpu) {
    // With the image already on the GPU, parts save only prefiltering. Skip the cases in which they
    // would make the host wait for the GPU.
    const bool wraps = std::ranges::count(spec.domain.axis.at, Boundary::wrap, &Axis::boundary) > 0;
    if (spec.poles[0].count == 0 || wraps || spec.needs_range() || request.has_points()) {
      return std::nullopt;
    }
  } else if (queue.backend.is_gpu() &&
             (request.output.residence.on_gpu || request.mapping.points[0].residence.on_gpu)) {
    return std::nullopt;
  }
  const Sizing sizing(request, queue);
  const Triple<Index>& outputs = request.output.size;
  const Sizing::Choice parts = request.has_points() ? sizing.best_brick(outputs[0], HUGE_VAL)
                                                    : sizing.best_tile(request, HUGE_VAL);
  if (parts.cost >= sizing.cost(image.size, outputs) / 2) {
    return std::nullopt;
  }
  Route route{.form = request.has_points() ? Form::bricks : Form::tiles,
              .channels = spec.domain.channels,
              .tile = parts.size};
  // The margin is for the quarter of the memory that bricks reserve for points, and for a tile at
  // an edge, which may take another path.
  constexpr double margin = 1.5;
  const double bytes =
      margin * sizing.bytes(parts.window, request.has_points() ? outputs : parts.size);
  route.lane_bytes = static_cast<std::size_t>(std::max(bytes, least_bytes(request, queue)));
  if (route.form == Form::tiles) {
    route.lanes = static_cast<int>(min_of<Index>(lanes_for(request, sizing, queue, HUGE_VAL),
                                                 Boxes{{{}, outputs}, parts.size}.count()));
  }
  return route.total_bytes() <= whole.total_bytes() ? std::optional(route) : std::nullopt;
}

}  // namespace texwarp::detail
