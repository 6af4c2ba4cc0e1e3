// Runs a job tile by tile. A tile that does not fit in memory is halved. If that does not help, its
// outputs are left to be sorted into bricks (scattered.cpp).
#include <mutex>

#include "plan/tiling/copies.hpp"
#include "plan/tiling/sizing.hpp"
#include "plan/tiling/tiling.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail {
namespace {

/// Outputs that do not fit after this many halvings, or when they are this few, are too scattered
/// for tiles.
constexpr int most_halvings = 6;
constexpr Index fewest_outputs = 64;

class Tiles {
 public:
  Tiles(const Request& request, const Request& readable, Tally& tally)
      : request_(request), readable_(readable), tally_(tally) {}

  // NOLINTNEXTLINE(misc-no-recursion): each level halves the tile
  void run(const Box& tile, int halvings, const Queue& queue) {
    const Reach reach = reach_of(readable_, tile, queue.threads.during(0, 0));
    if (std::string ran;
        run_on_window(cut_request(request_, tile, reach.fields), reach.positions, queue, ran)) {
      const std::scoped_lock lock(mutex_);
      ++tally_.tiles;
      tally_.ran = std::move(ran);
      return;
    }
    const bool needs_tiles = !can_be_scattered(request_);
    const Index outputs = product(tile.size);
    if (needs_tiles ? outputs > 1 : outputs > fewest_outputs && halvings < most_halvings) {
      Boxes halves{tile, tile.size};
      Index& longest = *std::ranges::max_element(halves.step.at);
      longest = divide_up(longest, 2);
      run(halves[0], halvings + 1, queue);
      run(halves[1], halvings + 1, queue);
    } else if (needs_tiles) {
      fail(ErrorCode::out_of_memory, "a single output needs more than the ",
           queue.scratch->capacity(), " bytes that a tile may take");
    } else {
      const std::scoped_lock lock(mutex_);
      left_.push_back(tile);
    }
  }

  [[nodiscard]] const std::vector<Box>& left() const { return left_; }

 private:
  const Request& request_;
  const Request& readable_;
  std::mutex mutex_;
  Tally& tally_;
  std::vector<Box> left_;
};

/// Does the outputs that can be done as tiles, and returns the others.
std::vector<Box> run_tiles(const Route& route, const Request& request, const Request& readable,
                           const Queue& queue, Tally& tally) {
  const Box whole{{}, request.output.size};
  if (route.form == Route::Form::bricks) {
    return {whole};
  }
  const int lanes = route.lanes;
  const auto room = static_cast<double>(route.lane_bytes);
  const Boxes boxes{
      whole, route.tile ? *route.tile : Sizing(request, queue).best_tile(readable, room).size};
  std::vector<std::shared_ptr<CUstream_st>> streams;
  for (int lane = 0; lanes > 1 && lane < lanes; ++lane) {
    streams.push_back(queue.backend.branch(queue));
  }
  // If the job may use every thread, the lanes share the pool. Otherwise they divide its limit.
  const int all = queue.threads.count;
  const Threads each = queue.threads.at_most(all / (all < available_threads() ? lanes : 1));
  Tiles tiles(request, readable, tally);
  parallel_for(boxes.count(), queue.threads.at_most(lanes), [&](Index number, int lane) {
    Scratch scratch = queue.scratch->lane(lane, route.lane_bytes);
    Queue own = queue.with(scratch).with(each.for_part(number, boxes.count()));
    own.stream = lanes > 1 ? streams[lane].get() : queue.stream;
    queue.backend.enter([&] { tiles.run(boxes[number], 0, own); });
  });
  return tiles.left();
}

bool needs_whole_range(const Request& request) {
  const Spec& spec = request.spec;
  const bool truncates =
      spec.rounding == Rounding::truncate &&
      with_element(request.output.type, []<class Traits>(Traits) { return Traits::is_integer; });
  return request.store == nullptr && spec.method == Method::spline && (spec.clip || truncates);
}

}  // namespace

void run_cut(const Route& route, const Request& request, const Queue& queue, std::string* path) {
  const Queue at_start = queue.with(queue.threads.during(0, 0));
  const Range range = needs_whole_range(request)
                          ? range_of(request.image(), request.spec.range_of_fill(), at_start)
                          : Range::empty();
  const ReadableRequest readable(request, at_start);
  const Index channels = request.spec.domain.channels;
  Tally tally;
  for (Index first = 0; first < channels; first += route.channels) {
    Request some = some_channels(request, first, min_of(route.channels, channels - first));
    some.spec.known_range = range;
    const Queue part = queue.with(
        queue.threads.for_part(first / route.channels, divide_up(channels, route.channels)));
    run_scattered(some, readable.request(), run_tiles(route, some, readable.request(), part, tally),
                  part, tally);
  }
  if (path != nullptr) {
    *path += "cut into " + std::to_string(tally.tiles) + " tile(s)" +
             (tally.bricks > 0 ? " and " + std::to_string(tally.bricks) + " brick(s)" : "") +
             (tally.ran.empty() ? "" : ", ") + tally.ran;
  }
}

}  // namespace texwarp::detail
