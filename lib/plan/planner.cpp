#include "plan/planner.hpp"

#include <ranges>

#include "plan/groups.hpp"
#include "plan/staging.hpp"
#include "plan/tiling/copies.hpp"
#include "plan/tiling/tiling.hpp"

namespace texwarp::detail {
namespace {

using Form = Route::Form;

/// Picks a path from a back end's table, rehearsing each candidate to see whether it fits in
/// memory. It tries the paths that the options prefer, then the first that is quicker than the
/// later rows, then the last that can do the job. It takes an avoided path only if no other can do
/// the job.
class Chooser {
 public:
  Chooser(const Request& request, const Queue& queue, const Room& room)
      : staged_(queue.backend.residence()),
        queue_(queue.with(staged_)),
        staging_(queue_),
        request_(staging_.stage(request)),
        room_(room) {}

  std::optional<Route> choose() {
    const std::span<const Path* const> table = queue_.backend.paths();
    const auto backward = std::views::reverse(table);
    const bool found = (queue_.options.paths && take_first(table, Favour::prefer, Fit::can)) ||
                       take_first(table, Favour::by_cost, Fit::pays) ||
                       take_first(backward, Favour::by_cost, Fit::can) ||
                       (!any_can_ && take_first(backward, Favour::avoid, Fit::can));
    return found ? std::optional(std::move(route_)) : std::nullopt;
  }

 private:
  bool take_first(const auto& paths, Favour favour, Fit least) {
    return std::ranges::any_of(paths, [&](const Path* path) {
      return path->purpose == request_.purpose && request_.likeness <= path->needs &&
             queue_.favours(path->name) == favour && path->fit(request_, queue_.backend) >= least &&
             fits(*path, favour);
    });
  }

  bool fits(const Path& path, Favour favour) {
    any_can_ = true;
    Scratch counting = staged_;
    route_ = {.form = Form::whole, .path = &path, .insists = favour == Favour::prefer};
    route_.detail = path.run(request_, queue_.with(counting));
    route_.lane_bytes = counting.peak();
    route_.texture_bytes = counting.texture_bytes();
    return route_.total_bytes() <= room_.total &&
           static_cast<double>(route_.lane_bytes) <= room_.workspace;
  }

  Scratch staged_;
  Queue queue_;
  Staging staging_;
  const Request& request_;
  Room room_;
  bool any_can_ = false;
  Route route_;
};

void run_whole(const Route& route, const Request& request, Queue queue) {
  const Scratch::Scope scope(*queue.scratch);
  queue.insists = route.insists;
  Staging staging(queue);
  const Request& staged = staging.stage(request);
  staging.around([&](const Queue& on) { route.path->run(staged, on); });
}

void run_parts(const Route& route, const Request& request, const Queue& queue, std::string* path) {
  if (route.form == Form::groups) {
    run_groups(route, request, queue);
  } else {
    run_cut(route, request, queue, path);
  }
}

/// Returns the request with its outputs redirected to consecutive host arrays starting at `first`.
Request writing_to(Request request, std::byte* first) {
  for_each_array(request, [&](Array& array, Access access) {
    if (access == Access::write) {
      array = packed_like(array);
      array.data = first;
      first += bytes_of(array);
    }
  });
  request.overwrites_image = false;
  return request;
}

void run_by_way_of_host(const Route& route, const Request& request, const Queue& queue,
                        std::string* path) {
  queue.refuse_capture("a job that overwrites its image in parts");
  Index elements = 0;
  for (Index i = 0; i < request.size(); ++i) {
    elements += request.item(i).output.elements();
  }
  const HostArray results(planar_array(request.output.type, {{elements, 1, 1}}, 1));
  const Request apart = writing_to(request, static_cast<std::byte*>(results.array().data));
  for (Index i = 0; request.spec.domain.outside == Outside::keep && i < request.size(); ++i) {
    copy_array(request.item(i).output, apart.item(i).output,
               queue.with(queue.threads.during(0, 0)));
  }
  run_parts(route, apart, queue, path);
  // From here on nothing allocates, and the job cannot be cancelled.
  for (Index i = 0; i < request.size(); ++i) {
    copy_array(apart.item(i).output, request.item(i).output, queue.with(queue.threads.count));
  }
}

}  // namespace

std::optional<Route> choose_path(const Request& request, const Queue& queue, const Room& room) {
  if (request.purpose != Purpose::load && request.output.elements() == 0) {
    return Route{};
  }
  return Chooser(request, queue, room).choose();
}

Route plan_route(const Request& request, const Queue& queue, double limit) {
  if (std::optional<Route> whole = choose_path(request, queue, {limit})) {
    std::optional<Route> parts = plan_to_read_less(request, *whole, queue);
    return std::move(parts ? *parts : *whole);
  }
  if (request.items.empty() && !request.can_be_cut()) {
    return choose_path(request, queue).value();
  }
  // The edge of OpenCV's transparent border is blended with the old output, so the job could not be
  // restarted once a part had written there.
  const bool reads_output = request.overwrites_image || request.spec.method == Method::rim;
  Scratch nowhere(Residence{});
  const Request& parted = reads_output ? writing_to(request, nowhere.take(0)) : request;
  Route route =
      request.items.empty() ? plan_cut(parted, queue, limit) : plan_groups(parted, queue, limit);
  route.by_way_of_host = reads_output;
  return route;
}

// NOLINTNEXTLINE(misc-no-recursion): a group has no groups
std::string describe(const Route& route, const Request& request) {
  if (route.form == Form::nothing) {
    return "nothing to do";
  }
  const std::string items = ", " + std::to_string(request.item_count) + " items";
  if (route.form == Form::groups) {
    const Group& first = route.groups[0];
    Request part = part_of(request, first.items);
    part.item_count = 1;
    return describe(first.route, part) + items + " in " + std::to_string(route.groups.size()) +
           " group(s)";
  }
  if (route.form != Form::whole) {
    return "cut into tiles";
  }
  std::string text = request.smoothing ? "smoothed, " : "";
  text.append(route.path->name).append(route.detail.empty() ? "" : ", ").append(route.detail);
  return request.item_count > 1 ? text + items + " in one launch" : text;
}

void run_route(const Route& route, const Request& request, const Queue& queue, std::string* path) {
  const bool is_cut = route.form == Form::tiles || route.form == Form::bricks;
  // This comes first because it allocates, and nothing may fail once the output is written.
  if (path != nullptr && !is_cut) {
    *path += describe(route, request);
  }
  if (route.form == Form::whole) {
    run_whole(route, request, queue);
  } else if (route.by_way_of_host) {
    run_by_way_of_host(route, request, queue, path);
  } else if (route.form != Form::nothing) {
    run_parts(route, request, queue, path);
  }
}

}  // namespace texwarp::detail
