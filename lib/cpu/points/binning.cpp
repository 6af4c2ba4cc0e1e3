// A counting sort of points by brick. A very dense batch is sorted in several sweeps of the image.
#include <limits>
#include <memory>
#include <new>
#include <texwarp/math/bricks.hpp>
#include <utility>

#include "core/overrides.hpp"
#include "cpu/samplers.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail::cpu {
namespace {

/// Few enough for the counters, and the lines that the sort writes to, to stay in cache.
constexpr int most_bricks = 4096;
/// Threads count and list the batch in shares. A share has a counter for every brick, so it must
/// not be short, and a sweep is made of whole shares, so it must not be long.
constexpr Index shortest_share = Index{4} * most_bricks;
constexpr Index longest_share = Index{1} << 20;
constexpr Index least_points = Index{1} << 16;
/// Smaller coefficients stay in the last-level cache in any order.
constexpr std::size_t least_bytes = std::size_t{16} << 20U;

bool is_scattered(const Bricks& bricks, const Task& task, Index points) {
  int apart = 0;
  for (int probe = 0; probe < scatter_probes; ++probe) {
    apart += pair_is_apart(bricks, task.domain, task.mapping, points, probe) ? 1 : 0;
  }
  return 2 * apart > scatter_probes;
}

/// With fewer points than the coefficients have cache lines, a sweep uses each line too few times.
/// More points only widen the span over which they are read, and their values written, at random.
Index count_sweeps(Index points, std::size_t coefficient_bytes) {
  const auto lines = static_cast<Index>(coefficient_bytes / 64);
  return std::max<Index>(points / std::max(lines, longest_share), 1);
}

/// Turns the count of each share's points in each brick into the place of the first of them.
void place_bricks(std::vector<std::uint32_t>& counts, Index bricks, Index sweeps) {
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

std::vector<std::uint32_t> sort_by_brick(const Task& task, const Bricks& bricks, Index sweeps,
                                         int threads) {
  const Index points = task.writer.array.size[0];
  const Index share = std::max(
      divide_up(points, round_up(divide_up(points, longest_share), threads)), shortest_share);
  const Index shares = divide_up(points, share);
  const auto keys = std::make_unique_for_overwrite<std::uint16_t[]>(points);
  std::vector<std::uint32_t> next(shares * bricks.total());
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
  place_bricks(next, bricks.total(), sweeps);
  std::vector<std::uint32_t> order(points);
  for_each_point([&](Index i, std::uint32_t* places) { order[places[keys[i]]++] = i; });
  return order;
}

}  // namespace

std::vector<std::uint32_t> bin_points(const Task& task, std::size_t coefficient_bytes,
                                      int threads) {
  const Index points = task.writer.array.size[0];
  const Binning forced = overrides().binning;
  if (forced == Binning::never || points > std::numeric_limits<std::uint32_t>::max()) {
    return {};
  }
  const Bricks bricks = Bricks::covering(task.domain, most_bricks);
  if (forced != Binning::always && (points < least_points || coefficient_bytes < least_bytes ||
                                    !is_scattered(bricks, task, points))) {
    return {};
  }
  try {
    return sort_by_brick(task, bricks, count_sweeps(points, coefficient_bytes), threads);
  } catch (const std::bad_alloc&) {
    return {};
  }
}

}  // namespace texwarp::detail::cpu
