// Streams the tiles of a job through its device.
#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/overrides.hpp"
#include "plan/tiling/cutting.hpp"
#include "platform/awake.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail {
namespace {

/// Each lane has a thread and a stream, so that one uploads, one computes and one downloads.
constexpr int most_lanes = 3;

/// Larger tiles save little halo, and leave the bus idle for longer at the start and the end.
constexpr double most_useful_bytes = 2e9;

/// Outputs that do not fit after this many halvings, or when they are this few, are too scattered
/// for tiles.
constexpr int most_halvings = 6;
constexpr Index fewest_outputs = 64;

int lanes_for(const Work& work, const Sizing& sizing, double limit, const Place& place) {
  const bool copies = place.stages(work.job.output) || staged_field_bytes(work.job, place) > 0 ||
                      (work.image != nullptr && place.stages(*work.image));
  int lanes = copies ? std::min(most_lanes, place.context.threads) : 1;
  while (lanes > 1 && !sizing.is_roomy(limit / lanes)) {
    --lanes;
  }
  return lanes;
}

class Tiles {
 public:
  Tiles(const Work& work, const Job& readable, const Sizing& sizing, double limit, Tally& tally)
      : work_(work), readable_(readable), sizing_(sizing), limit_(limit), tally_(tally) {}

  // NOLINTNEXTLINE(misc-no-recursion): each level halves the tile
  void run(const Box& tile, int halvings, const Place& place) {
    if (run_if_it_fits(tile, place)) {
      return;
    }
    const Job& job = work_.job;
    const bool needs_tiles = job.must_be_separable() || job.smoothing ||
                             job.derivatives.order > 0 || work_.spec.method == Method::rim;
    const Index outputs = product(tile.size);
    if (needs_tiles ? outputs > 1 : outputs > fewest_outputs && halvings < most_halvings) {
      Boxes halves{tile, tile.size};
      Index& longest = *std::ranges::max_element(halves.step.at);
      longest = divide_up(longest, 2);
      run(halves[0], halvings + 1, place);
      run(halves[1], halvings + 1, place);
    } else if (needs_tiles) {
      fail(ErrorCode::out_of_memory, "a single output needs more than the ", std::floor(limit_),
           " bytes that a tile may take");
    } else {
      const std::scoped_lock lock(mutex_);
      left_.push_back(tile);
    }
  }

  [[nodiscard]] const std::vector<Box>& left() const { return left_; }

 private:
  bool run_if_it_fits(const Box& tile, const Place& place) {
    const Spec& spec = work_.spec;
    const Reach reach = reach_of(readable_, spec.domain, tile, place.context.threads);
    const Region region = region_of(spec, readable_, reach.positions);
    Job part = cut_job(work_.job, tile, reach.fields);
    if (!sizing_.fits(work_.image != nullptr ? size_of(region) : sizing_.window({}), tile.size,
                      staged_field_bytes(part, place), limit_)) {
      return false;
    }
    std::string ran;
    if (work_.image != nullptr) {
      ran = Window(spec, work_.job, *work_.image, region, place).run(std::move(part));
    } else {
      aim(part, spec, {});
      ran = work_.store->run(part, place.context);
    }
    const std::scoped_lock lock(mutex_);
    ++tally_.tiles;
    tally_.ran = std::move(ran);
    return true;
  }

  const Work& work_;
  const Job& readable_;
  const Sizing& sizing_;
  /// For each lane.
  double limit_;
  std::mutex mutex_;
  Tally& tally_;
  std::vector<Box> left_;
};

}  // namespace

std::vector<Box> run_tiles(const Work& work, const Job& readable, double limit, const Place& place,
                           Tally& tally) {
  const Box whole{{}, work.job.output.size};
  if (work.job.is_batch() && work.image != nullptr) {
    return {whole};
  }
  const Sizing sizing(work, place);
  const int lanes = lanes_for(work, sizing, limit, place);
  limit /= lanes;
  const bool ample = limit > most_useful_bytes && sizing.is_roomy(most_useful_bytes);
  const Boxes boxes{whole, sizing.best_tile(readable, ample ? most_useful_bytes : limit).size};

  std::vector<std::shared_ptr<CUstream_st>> streams;
  for (int lane = 0; lanes > 1 && lane < lanes; ++lane) {
    streams.push_back(place.backend.branch(place.context));
  }
  // With all threads allowed, the lanes share the pool as they need it.
  const int threads =
      place.context.threads / (place.context.threads < available_threads() ? lanes : 1);
  const Overrides forced = overrides();
  // Between one lane's copies and another's.
  std::optional<KeepThreadsAwake> awake;
  if (lanes > 1) {
    awake.emplace();
  }
  Tiles tiles(work, readable, sizing, limit, tally);
  parallel_for(boxes.count(), lanes, [&](Index number, int lane) {
    const ScopedOverrides as_the_caller(forced);
    const Stream stream = lanes > 1 ? streams[lane].get() : place.context.stream;
    tiles.run(boxes[number], 0, {place.backend, {threads, stream}});
  });
  return tiles.left();
}

}  // namespace texwarp::detail
