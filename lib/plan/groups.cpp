#include "plan/groups.hpp"

#include <numeric>

#include "platform/thread_pool.hpp"

namespace texwarp::detail {
namespace {

using Numbers = std::span<const Index>;

/// The request for some of the items. It samples `store` instead of the image if that is not null.
Request part_of(const Request& request, Numbers items, Store* store) {
  Request part = detail::part_of(request, items);
  if (store != nullptr) {
    part.store = store;
    part.source = {};
  }
  return part;
}

Request loading(const Request& request, Store* store) {
  return {.purpose = Purpose::load, .spec = request.spec, .source = request.source, .store = store};
}

/// Decides whether items that run one by one should share the coefficients of their common image.
/// If so, records the memory in `route` and returns a rehearsal store, which is only for planning.
std::unique_ptr<Store> plan_store(const Request& request, const Queue& queue, double limit,
                                  Route& route) {
  if (!request.one_image || request.store != nullptr || request.purpose == Purpose::adjoint) {
    return nullptr;
  }
  Scratch counting(queue.backend.residence());
  std::unique_ptr<Store> store = queue.backend.make_store(request, queue.with(counting));
  const Route load = plan_route(loading(request, store.get()), queue, HUGE_VAL);
  const auto shared = static_cast<double>(counting.peak()) + load.total_bytes();
  const Index first = 0;
  const double each = plan_route(detail::part_of(request, {&first, 1}), queue, limit).total_bytes();
  if (shared > limit / 2 || each * static_cast<double>(request.size()) < 2 * shared) {
    return nullptr;
  }
  route.store_bytes = Scratch::aligned(counting.peak(), block_alignment);
  route.lane_bytes = load.workspace_bytes();
  return store;
}

/// Splits the items in half, recursively, until a path can run each group within `limit` bytes.
// NOLINTNEXTLINE(misc-no-recursion)
void add_groups(const Request& request, Numbers items, Store* store, const Queue& queue,
                double limit, std::vector<Group>& groups) {
  const Request part = part_of(request, items, store);
  std::optional<Route> route =
      items.size() == 1 ? plan_route(part, queue, limit) : choose_path(part, queue, {limit});
  if (route) {
    groups.push_back({{items.begin(), items.end()}, std::move(*route)});
    return;
  }
  add_groups(request, items.first(items.size() / 2), store, queue, limit, groups);
  add_groups(request, items.subspan(items.size() / 2), store, queue, limit, groups);
}

bool sums_into_one_image(const Request& request) {
  return request.purpose == Purpose::adjoint && request.one_image;
}

bool takes_batches(const Backend& backend) {
  return std::ranges::any_of(backend.paths(),
                             [](const Path* path) { return path->needs != Likeness::single; });
}

/// How many items run at once, each on one thread. It is 1 if an item needs much memory, if the
/// whole batch is small, or if the items are few and each is large enough to use all threads.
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
  const std::unique_ptr<Store> store =
      together ? nullptr : plan_store(request, queue, limit, route);
  limit -= static_cast<double>(route.store_bytes);
  for (Numbers left = order; !left.empty();) {
    std::size_t count = 1;
    while (together && count < left.size() && kind(left[count]) == kind(left[0])) {
      ++count;
    }
    add_groups(request, left.first(count), store.get(), queue, limit, route.groups);
    left = left.subspan(count);
  }
  for (const Group& group : route.groups) {
    route.lane_bytes = std::max(route.lane_bytes, group.route.workspace_bytes());
    route.texture_bytes = std::max(route.texture_bytes, group.route.texture_bytes);
  }
  route.lanes =
      together || sums_into_one_image(request) ? 1 : lanes_for(route, request, queue, limit);
  return route;
}

void run_groups(const Route& route, const Request& request, const Queue& queue) {
  const Scratch::Scope scope(*queue.scratch);
  const std::unique_ptr<Store> store =
      route.store_bytes > 0 ? queue.backend.make_store(request, queue) : nullptr;
  const double loaded = store ? 0.2 : 0;
  if (store) {
    const Request load = loading(request, store.get());
    Scratch scratch = queue.scratch->lane(0, route.lane_bytes);
    run_route(plan_route(load, queue, HUGE_VAL), load,
              queue.with(scratch).with(queue.threads.during(0, loaded)), nullptr);
  }
  const Index count = std::ssize(route.groups);
  const Threads all = queue.threads.during(loaded, 1);
  const Threads each = all.at_most(route.lanes > 1 ? 1 : all.count);
  parallel_for(count, all.at_most(route.lanes), [&](Index number, int lane) {
    const Group& group = route.groups[number];
    Scratch scratch = queue.scratch->lane(lane, route.lane_bytes);
    Request part = part_of(request, group.items, store.get());
    part.adds_to_image = sums_into_one_image(request) && number > 0;
    run_route(group.route, part, queue.with(scratch).with(each.for_part(number, count)), nullptr);
  });
}

}  // namespace texwarp::detail
