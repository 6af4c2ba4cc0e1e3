#include "plan/groups.hpp"

#include <numeric>

#include "platform/thread_pool.hpp"

namespace texwarp::detail {
namespace {

using Numbers = std::span<const Index>;

/// Halves the items until a path takes them.
// NOLINTNEXTLINE(misc-no-recursion)
void add_groups(const Request& request, Numbers items, const Queue& queue, double limit,
                std::vector<Group>& groups) {
  const Request part = part_of(request, items);
  std::optional<Route> route =
      items.size() == 1 ? plan_route(part, queue, limit) : choose_path(part, queue, {limit});
  if (route) {
    groups.push_back({{items.begin(), items.end()}, std::move(*route)});
    return;
  }
  add_groups(request, items.first(items.size() / 2), queue, limit, groups);
  add_groups(request, items.subspan(items.size() / 2), queue, limit, groups);
}

bool takes_batches(const Backend& backend) {
  return std::ranges::any_of(backend.paths(),
                             [](const Path* path) { return path->needs != Likeness::single; });
}

/// A thread an item, unless the items are few or large enough to share all threads.
int lanes_for(const Route& route, const Request& request, const Queue& queue, double limit) {
  constexpr Index least_outputs_for_threads = 1 << 14;
  constexpr std::size_t most_bytes_a_thread = std::size_t{32} << 20U;
  const Index outputs = request.output.elements();
  const bool few = request.size() < Index{2} * queue.threads.count;
  if (route.lane_bytes > most_bytes_a_thread ||
      outputs * request.size() < least_outputs_for_threads ||
      (few && outputs >= least_outputs_for_threads * queue.threads.count)) {
    return 1;
  }
  const auto room = static_cast<double>(Scratch::aligned(route.lane_bytes + 1, block_alignment));
  return static_cast<int>(std::clamp<double>(
      limit / room, 1, static_cast<double>(min_of<Index>(queue.threads.count, request.size()))));
}

}  // namespace

Route plan_groups(const Request& request, const Queue& queue, double limit) {
  std::vector<Index> order(request.items.size());
  std::iota(order.begin(), order.end(), 0);
  const auto kind = [&](Index number) { return kind_of(request.items[number]); };
  const bool together = takes_batches(queue.backend);
  if (together) {
    std::ranges::stable_sort(order, {}, kind);
  }
  Route route{.form = Route::Form::groups};
  for (Numbers left = order; !left.empty();) {
    std::size_t count = 1;
    while (together && count < left.size() && kind(left[count]) == kind(left[0])) {
      ++count;
    }
    add_groups(request, left.first(count), queue, limit, route.groups);
    left = left.subspan(count);
  }
  for (const Group& group : route.groups) {
    route.lane_bytes = std::max(route.lane_bytes, group.route.workspace_bytes());
    route.texture_bytes = std::max(route.texture_bytes, group.route.texture_bytes);
  }
  route.lanes = together ? 1 : lanes_for(route, request, queue, limit);
  return route;
}

void run_groups(const Route& route, const Request& request, const Queue& queue) {
  const Index count = std::ssize(route.groups);
  const Threads each = queue.threads.at_most(route.lanes > 1 ? 1 : queue.threads.count);
  parallel_for(count, queue.threads.at_most(route.lanes), [&](Index number, int lane) {
    const Group& group = route.groups[number];
    Scratch scratch = queue.scratch->lane(lane, route.lane_bytes);
    run_route(group.route, part_of(request, group.items),
              queue.with(scratch).with(each.for_part(number, count)), nullptr);
  });
}

}  // namespace texwarp::detail
