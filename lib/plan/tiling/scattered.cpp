// Samples outputs whose positions are too scattered for tiles, as with a list of points, an
// irregular coordinate map, or a homography near its horizon. The host computes the positions and
// sorts them by brick, a cube of the image. Each brick is then loaded and sampled at its points.
#include <algorithm>
#include <cstring>
#include <map>

#include "core/affine_map.hpp"
#include "plan/tiling/copies.hpp"
#include "plan/tiling/sizing.hpp"
#include "plan/tiling/tiling.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail {
namespace {

struct Point {
  Triple<double> position;
  /// The offset of the point's result in the output array.
  Index offset;
};

// Special brick numbers, for outputs that get the fill value or keep their old value.
constexpr Index filled = -1;
constexpr Index kept = -2;

void aim_at(Request& request, std::span<const Point> points, const Array& values) {
  for (int a = 0; a < request.mapping.point_rank; ++a) {
    request.mapping.points[a] = {const_cast<double*>(&points[0].position[a]),
                                 ElementType::float64,
                                 {{std::ssize(points), 1, 1}},
                                 {{sizeof(Point) / sizeof(double), 0, 0}},
                                 1};
  }
  request.output = crop(values, {{}, values.size});
}

/// Calls `visit(number)` for each number below `count`.
template <class Visit>
void in_parallel(Index count, const Threads& threads, const Visit& visit) {
  constexpr Index share = 8192;
  parallel_for(divide_up(count, share), threads, [&](Index part, int /*worker*/) {
    for (Index i = part * share; i < min_of((part + 1) * share, count); ++i) {
      visit(i);
    }
  });
}

Bounds bounds_of(std::span<const Point> points) {
  Bounds bounds{};
  for (int a = 0; is_finite(points[0].position[0]) && a < max_rank; ++a) {
    const auto [low, high] =
        std::ranges::minmax(points, {}, [&](const Point& point) { return point.position[a]; });
    bounds[a] = {low.position[a], high.position[a]};
  }
  return bounds;
}

class Bricks {
 public:
  /// `output` is the request's output, or a copy of it on the host.
  Bricks(const Request& request, const Request& readable, const Array& output, Index points,
         const Queue& queue, Tally& tally)
      : request_(request),
        brick_(brick_request(request)),
        mapping_(readable.mapping),
        output_(output),
        queue_(queue),
        points_(points),
        tally_(tally) {
    mapping_.steps = readable.steps.data();
    // A quarter of the memory is for points. On a GPU it holds those of one launch, and on the CPU
    // all that are sorted at once.
    const auto limit = static_cast<double>(queue.scratch->capacity());
    const auto value_bytes = static_cast<double>(size_of(output.type) * output.channels);
    const double share = limit / 4 / (3 * sizeof(Point) + 2 * value_bytes);
    const Index most_points = Index{1} << 24;
    launch_ = static_cast<Index>(std::clamp<double>(share, 256, most_points));
    round_ = queue.backend.is_gpu() ? most_points : launch_;
    side_ = Sizing(brick_, queue).best_brick(min_of(points, round_), limit * 3 / 4).size[0];
  }

  void take(const Box& box) {
    const Boxes slabs = Boxes::slabs(box, min_of<Index>(round_ / 4, Index{1} << 20));
    for (Index i = 0; i < slabs.count(); ++i) {
      if (held_ + product(slabs[i].size) > round_) {
        flush();
      }
      sort_in(slabs[i]);
    }
  }

  void flush() {
    for (const auto& [number, points] : bricks_) {
      sample(points);
    }
    bricks_.clear();
    held_ = 0;
  }

 private:
  [[nodiscard]] Threads threads() const {
    const double done = static_cast<double>(done_) / static_cast<double>(points_);
    return queue_.threads.during(done, done);
  }

  /// Applies the outside and boundary rules to `p`, and returns the number of its brick.
  Index brick_of(Triple<double>& p) const {
    const Spec& spec = request_.spec;
    Triple<double> judged = p;
    const Verdict verdict = judge(spec.domain, judged);
    if (verdict == Verdict::keep || request_.store != nullptr) {
      return verdict == Verdict::keep ? kept : 0;
    }
    if (verdict == Verdict::fill) {
      p = {{not_a_number<double>(), 0, 0}};
      return filled;
    }
    const bool folds = spec.method != Method::gaussian && spec.method != Method::multi_label;
    Index number = 0;
    for (int a = spec.domain.rank - 1; a >= 0; --a) {
      const Axis& axis = spec.domain.axis[a];
      const auto last = static_cast<double>(axis.size - 1);
      p[a] = judged[a];
      // `nearest` rounds ties up, so it must round before a reflection reverses the axis. The label
      // sampler breaks its own ties, so its positions are moved only by whole periods.
      const bool keeps_direction = spec.method == Method::label && is_periodic(axis.boundary);
      const Index length = keeps_direction ? axis.period() : axis.size;
      if (folds && is_periodic(axis.boundary) && (p[a] < 0 || p[a] > last)) {
        const Axis along = keeps_direction ? Axis{length, Boundary::wrap} : axis;
        p[a] = along.fold(spec.kernel[a] == Kernel::nearest() ? nearest_sample(p[a]) : p[a]);
      }
      number = number * divide_up(length, side_) +
               static_cast<Index>(clamp_to(p[a], 0.0, static_cast<double>(length - 1))) / side_;
    }
    return number;
  }

  void sort_in(const Box& box) {
    std::vector<std::pair<Index, Point>> found(product(box.size));
    const Boxes outputs{box, {{1, 1, 1}}};
    in_parallel(std::ssize(found), threads(), [&](Index i) {
      const Triple<Index> at = outputs[i].begin;
      auto& [brick, point] = found[i];
      point = {mapping_(at), output_.offset(at)};
      brick = brick_of(point.position);
    });
    for (const auto& [brick, point] : found) {
      if (brick != kept) {
        bricks_[brick].push_back(point);
        ++held_;
      }
    }
  }

  void sample(std::span<const Point> points) {
    for (Index most = launch_; !points.empty();) {
      const auto some = points.first(min_of<Index>(most, std::ssize(points)));
      const HostArray values(
          planar_array(output_.type, {{std::ssize(some), 1, 1}}, output_.channels));
      aim_at(brick_, some, values.array());
      if (run_on_window(brick_, bounds_of(some), queue_.with(threads()), tally_.ran)) {
        put_back(some, values.array());
        points = points.subspan(some.size());
        done_ += std::ssize(some);
      } else if (most = std::ssize(some) / 2; most == 0) {
        fail(ErrorCode::out_of_memory, "a single point needs more than the ",
             queue_.scratch->capacity(), " bytes that a brick may take");
      }
    }
    ++tally_.bricks;
  }

  void put_back(std::span<const Point> points, const Array& values) const {
    const std::size_t bytes = size_of(values.type);
    in_parallel(std::ssize(points), threads(), [&](Index i) {
      for (Index c = 0; c < values.channels; ++c) {
        std::memcpy(address_of(output_, points[i].offset + c * output_.channel_stride),
                    address_of(values, i + c * values.channel_stride), bytes);
      }
    });
  }

  const Request& request_;
  Request brick_;
  Mapping mapping_;
  Array output_;
  const Queue& queue_;
  Index points_;
  Index done_ = 0;
  Tally& tally_;
  /// The most points that are sampled at once (`launch_`) and sorted at once (`round_`).
  Index launch_;
  Index round_;
  Index side_;
  std::map<Index, std::vector<Point>> bricks_;
  Index held_ = 0;
};

}  // namespace

Request brick_request(const Request& request) {
  static constexpr Point anywhere{};
  Request brick{.spec = request.spec,
                .source = request.source,
                .store = request.store,
                .mapping = {.point_rank = request.spec.domain.rank, .affine = identity_map}};
  aim_at(brick, {&anywhere, 1},
         planar_array(request.output.type, {{1, 1, 1}}, request.output.channels));
  if (request.store == nullptr) {
    // The host has applied the outside rule by the time that a brick is sampled.
    Domain& domain = brick.spec.domain;
    domain.outside = Outside::extend;
    domain.always_a_sample = false;
    std::ranges::fill(domain.inside.at, inside_of(1, Outside::extend));
  }
  return brick;
}

void run_scattered(const Request& request, const Request& readable, std::span<const Box> boxes,
                   const Queue& queue, Tally& tally) {
  Index points = 0;
  for (const Box& box : boxes) {
    points += product(box.size);
  }
  if (points == 0) {
    return;
  }
  const Array& output = request.output;
  const bool remote = queue.backend.is_gpu() && output.residence.on_gpu;
  const HostArray copy =
      remote ? host_copy(output, queue.with(queue.threads.during(0, 0))) : HostArray();
  Bricks bricks(request, readable, remote ? copy.array() : output, points, queue, tally);
  for (const Box& box : boxes) {
    bricks.take(box);
  }
  bricks.flush();
  if (remote) {
    copy_array(copy.array(), output, queue);
  }
}

}  // namespace texwarp::detail
