// Outputs whose positions lie all over the image: a batch of points, a wild map, a horizon. The
// host finds the positions and sorts them by brick, and each brick is then sampled as a batch.
#include <algorithm>
#include <cstring>
#include <map>

#include "core/affine_map.hpp"
#include "cpu/blocks.hpp"
#include "plan/tiling/cutting.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail {
namespace {

struct Point {
  Triple<double> position;
  /// Of its output.
  Index offset;
};

// In place of the number of a brick.
constexpr Index filled = -1;
constexpr Index kept = -2;

/// The host has applied the outside rule by the time that a brick is sampled.
Spec without_outside_rule(Spec spec) {
  spec.domain.outside = Outside::extend;
  spec.domain.always_a_sample = false;
  std::ranges::fill(spec.domain.inside.at, inside_of(1, Outside::extend));
  return spec;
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
  /// `output` is the job's, on the host.
  Bricks(const Work& work, const Job& readable, const Array& output, Index points, double limit,
         const Place& place, Tally& tally)
      : work_(work),
        extended_(without_outside_rule(work.spec)),
        mapping_(readable.mapping),
        output_(output),
        place_(place),
        tally_(tally) {
    mapping_.steps = readable.steps.data();
    // A quarter of the memory is for points: on a GPU those of one launch, on the CPU all.
    const auto value_bytes = static_cast<double>(size_of(output.type) * output.channels);
    const double share = limit / 4 / (3 * sizeof(Point) + 2 * value_bytes);
    const Index most_points = Index{1} << 24;
    launch_ = static_cast<Index>(std::clamp<double>(share, 256, most_points));
    round_ = place.backend.device().kind == Device::Kind::cuda ? most_points : launch_;
    side_ = Sizing(work, place).best_brick(min_of(points, round_), limit * 3 / 4).size[0];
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
  /// Moves `p` to where it is sampled, and gives the brick there.
  Index brick_of(Triple<double>& p) const {
    const Spec& spec = work_.spec;
    Triple<double> judged = p;
    const Verdict verdict = judge(spec.domain, judged);
    if (verdict == Verdict::keep || work_.store != nullptr) {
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
      // Ties go up, so a fold must not turn the axis round before they are settled. Those of
      // labels are settled by the sampler, so their positions move by whole periods only.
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
    cpu::for_each_output(box.size, place_.context.threads, [&](const Triple<Index>& in_box) {
      const Triple<Index> at{
          {box.begin[0] + in_box[0], box.begin[1] + in_box[1], box.begin[2] + in_box[2]}};
      auto& [brick, point] = found[in_box[0] + box.size[0] * (in_box[1] + box.size[1] * in_box[2])];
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
    std::optional<Window> window;
    if (work_.image != nullptr) {
      window.emplace(extended_, Job{}, *work_.image, region_of(extended_, {}, bounds_of(points)),
                     place_);
    }
    for (; !points.empty(); points = points.subspan(min_of<Index>(launch_, std::ssize(points)))) {
      const Index count = min_of<Index>(launch_, std::ssize(points));
      const cpu::HostArray values(planar_array(output_.type, {{count, 1, 1}}, output_.channels));
      Job batch{.mapping = {.point_rank = extended_.domain.rank, .affine = identity_map},
                .output = crop(values.array(), {{}, values.array().size})};
      for (int a = 0; a < batch.mapping.point_rank; ++a) {
        batch.mapping.points[a] = {const_cast<double*>(&points[0].position[a]),
                                   ElementType::float64,
                                   {{count, 1, 1}},
                                   {{sizeof(Point) / sizeof(double), 0, 0}},
                                   1};
      }
      tally_.ran = window ? window->run(batch) : work_.store->run(batch, place_.context);
      put_back(points, values.array());
    }
    ++tally_.bricks;
  }

  void put_back(std::span<const Point> points, const Array& values) const {
    const std::size_t bytes = size_of(values.type);
    cpu::for_each_output(values.size, place_.context.threads, [&](const Triple<Index>& at) {
      for (Index c = 0; c < values.channels; ++c) {
        std::memcpy(address_of(output_, points[at[0]].offset + c * output_.channel_stride),
                    address_of(values, at[0] + c * values.channel_stride), bytes);
      }
    });
  }

  const Work& work_;
  Spec extended_;
  Mapping mapping_;
  Array output_;
  const Place& place_;
  Tally& tally_;
  /// The most points that are sampled at once, and that are sorted at once.
  Index launch_;
  Index round_;
  Index side_;
  std::map<Index, std::vector<Point>> bricks_;
  Index held_ = 0;
};

}  // namespace

void run_scattered(const Work& work, const Job& readable, std::span<const Box> boxes, double limit,
                   const Place& place, Tally& tally) {
  Index points = 0;
  for (const Box& box : boxes) {
    points += product(box.size);
  }
  if (points == 0) {
    return;
  }
  const Array& output = work.job.output;
  const bool remote = place.holds_on_gpu(output);
  const cpu::HostArray copy = remote ? host_copy(output, place) : cpu::HostArray();
  Bricks bricks(work, readable, remote ? copy.array() : output, points, limit, place, tally);
  for (const Box& box : boxes) {
    bricks.take(box);
  }
  bricks.flush();
  if (remote) {
    copy_array(copy.array(), output, place);
  }
}

}  // namespace texwarp::detail
