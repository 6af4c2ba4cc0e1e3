// A counting sort of points by brick. A very dense list is cut into parts that are sorted
// separately, each of which makes one sweep over the image.
#include "cpu/points/binning.hpp"

#include <limits>
#include <utility>

#include "core/math/bricks.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail::cpu {
namespace {

/// Few enough for the counters, and the lines that the sort writes to, to stay in cache.
constexpr int most_bricks = 4096;
/// Threads work on slices of the list, called shares. A share has a counter for every brick, so it
/// must not be short. A sweep is made of whole shares, so a share must not be long either.
constexpr Index shortest_share = Index{4} * most_bricks;
constexpr Index longest_share = Index{1} << 20;
constexpr Index least_points = Index{1} << 16;
/// Coefficients smaller than this stay in the last-level cache, whatever the order of the points.
constexpr std::size_t least_bytes = std::size_t{16} << 20U;

bool is_scattered(const Bricks& bricks, const Task& task, Index points) {
  int apart = 0;
  for (int probe = 0; probe < scatter_probes; ++probe) {
    apart += pair_is_apart(bricks, task.domain, task.mapping, points, probe) ? 1 : 0;
  }
  return 2 * apart > scatter_probes;
}

/// A sweep gets about as many points as the coefficients have cache lines. With fewer, it would use
/// each line too few times. More would only widen the range of memory in which points are read, and
/// their values written, in random order.
Index count_sweeps(Index points, std::size_t coefficient_bytes) {
  const auto lines = static_cast<Index>(coefficient_bytes / 64);
  return std::max<Index>(points / std::max(lines, longest_share), 1);
}

/// Replaces each count of a share's points in a brick by the place of the first in the sorted list.
void place_bricks(std::span<std::uint32_t> counts, Index bricks, Index sweeps) {
  const Index shares = std::ssize(counts) / bricks;
  std::uint32_t place = 0;
  for (Index sweep = 0; sweep < sweeps; ++sweep) {
    const Index first = shares * sweep / sweeps;
    const Index end = shares * (sweep + 1) / sweeps;
    for (Index brick = 0; brick < bricks; ++brick) {
      for (Index share = first; share < end; ++share) {
        const std::uint32_t count = std::exchange(counts[share * bricks + brick], place);
        place += count;
      }
    }
  }
}

std::size_t coefficient_bytes(const Spec& spec) {
  return bytes_of(planar_array(spec.compute_type, spec.domain.stored_size(), spec.domain.channels));
}

}  // namespace

Fit fit_binning(const Request& request) {
  const Index points = request.output.size[0];
  if (!request.has_points() || points > std::numeric_limits<std::uint32_t>::max()) {
    return Fit::cannot;
  }
  return fit_if(true, points >= least_points && coefficient_bytes(request.spec) >= least_bytes &&
                          is_scattered(Bricks::covering(request.spec.domain, most_bricks),
                                       host_task(request), points));
}

const std::uint32_t* bin_points(const Request& request, const Queue& queue) {
  const Task task = host_task(request);
  const Bricks bricks = Bricks::covering(task.domain, most_bricks);
  const Threads threads = queue.threads.during(0, 0);
  const Index points = request.output.size[0];
  const Index share = std::max(
      divide_up(points, round_up(divide_up(points, longest_share), threads.count)), shortest_share);
  const Index shares = divide_up(points, share);
  auto* const order = queue.scratch->take<std::uint32_t>(points);
  const Scratch::Scope temporary(*queue.scratch);
  auto* const keys = queue.scratch->take<std::uint16_t>(points);
  const std::span next(queue.scratch->take<std::uint32_t>(shares * bricks.total()),
                       shares * bricks.total());
  if (queue.is_rehearsal()) {
    return order;
  }
  std::ranges::fill(next, 0);
  const auto for_each_point = [&](const auto& body) {
    parallel_for(shares, threads, [&](Index item, int /*worker*/) {
      std::uint32_t* counters = &next[item * bricks.total()];
      const Index end = std::min((item + 1) * share, points);
      for (Index i = item * share; i < end; ++i) {
        body(i, counters);
      }
    });
  };
  for_each_point([&](Index i, std::uint32_t* counts) {
    keys[i] = bricks.number(bricks.of(task.domain, task.mapping({{i, 0, 0}})));
    ++counts[keys[i]];
  });
  place_bricks(next, bricks.total(), count_sweeps(points, coefficient_bytes(request.spec)));
  for_each_point([&](Index i, std::uint32_t* places) { order[places[keys[i]]++] = i; });
  return order;
}

}  // namespace texwarp::detail::cpu
