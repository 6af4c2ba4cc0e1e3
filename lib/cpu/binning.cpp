// A counting sort of points by brick. Each thread sorts a share of the batch on its own.
#include <limits>
#include <numeric>
#include <texwarp/math/bricks.hpp>

#include "core/overrides.hpp"
#include "core/thread_pool.hpp"
#include "cpu/samplers.hpp"

namespace texwarp::detail::cpu {
namespace {

/// Few enough for the counters, and the lines that the sort writes to, to stay in cache.
constexpr int most_bricks = 4096;
/// Bounds the span that points and values are then read and written over at random.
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
  std::vector<std::uint32_t> order(points);
  const Index share = std::min(divide_up(points, threads), longest_share);
  parallel_for(divide_up(points, share), threads, [&](Index item, int /*worker*/) {
    const Index begin = item * share;
    std::vector<std::uint16_t> keys(std::min(share, points - begin));
    std::vector<std::uint32_t> next(bricks.total());
    for (Index i = 0; i < std::ssize(keys); ++i) {
      keys[i] = bricks.number(bricks.of(task.domain, task.mapping({{begin + i, 0, 0}})));
      ++next[keys[i]];
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), static_cast<std::uint32_t>(begin));
    for (Index i = 0; i < std::ssize(keys); ++i) {
      order[next[keys[i]]++] = begin + i;
    }
  });
  return order;
}

}  // namespace texwarp::detail::cpu
