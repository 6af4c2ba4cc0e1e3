#include "plan/adjoint.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace texwarp::detail {
namespace {

class Transposing {
 public:
  Transposing(const Request& request, const Queue& queue, AdjointSteps& steps)
      : request_(request),
        spec_(request.spec),
        scratch_(*queue.scratch),
        steps_(steps),
        axis_(summed_axes(spec_)),
        image_{request.image(),
               {{-axis_[0].first, -axis_[1].first, -axis_[2].first}},
               true,
               request.adds_to_image} {}

  void run() {
    const bool filters = std::ranges::max(spec_.poles.at, {}, &Poles::count).count > 0;
    // A pyramid's first level gets sums from both the scatter and the next level, so they are
    // collected in scratch and not directly in the image.
    const bool is_direct = !filters && request_.pyramid.empty();
    const Destination sums = is_direct ? image_ : take(axis_);
    if (spreads(request_)) {
      const Scratch::Scope scope(scratch_);
      Task task{spec_.domain, {}, {request_.output}};
      request_.separable->align(task);
      spread(task.writer.array, true, *request_.separable, axis_, sums);
    } else {
      scatter(sums);
    }
    if (!is_direct) {
      steps_.deliver(filters ? filter(sums.array) : sums.array, image_);
    }
  }

 private:
  Destination take(const Triple<Index>& size) {
    return {scratch_.take(
        planar_array(spec_.compute_type, size, spec_.domain.channels * request_.images()))};
  }
  Destination take(const Triple<Axis>& axis) {
    return take(Triple<Index>{{axis[0].count, axis[1].count, axis[2].count}});
  }

  void scatter(Destination sums) {
    const Scratch::Scope scope(scratch_);
    if (request_.smoothing) {
      const Level smoothed = own_level(request_.smoothing->domain.axis);
      const Destination between = take(smoothed.axis);
      steps_.scatter({&smoothed, 1}, {&between, 1});
      spread(between.array, false, request_.smoothing->passes, axis_, sums);
      return;
    }
    std::vector<Level> levels{own_level(axis_)};
    std::vector<Destination> to{sums};
    for (const PyramidLevel& each : request_.pyramid) {
      levels.push_back(each.level);
      to.push_back(take(each.level.axis));
    }
    steps_.scatter(levels, to);
    for (std::size_t l = levels.size() - 1; l > 0; --l) {
      const Scratch::Scope each(scratch_);
      to[l - 1].adds = true;
      spread(to[l].array, false, request_.pyramid[l - 1].passes, levels[l - 1].axis, to[l - 1]);
    }
  }

  /// Applies the transposes of all passes of `plan`. The axes that this shrinks the most go first,
  /// so that the intermediate arrays are small. A pass along x reads less regularly, so it must
  /// shrink much more than the others to go before them.
  void spread(Array from, bool is_values, Separable plan, const Triple<Axis>& onto,
              const Destination& to) {
    const bool has_outside = is_values;
    std::vector<int> order(spec_.domain.rank);
    std::iota(order.rbegin(), order.rend(), 0);
    std::ranges::stable_sort(order, {}, [&](int a) {
      const double kept = static_cast<double>(onto[a].count) / static_cast<double>(from.size[a]);
      return a == 0 && kept < 1 ? std::sqrt(kept) : kept;
    });
    Triple<Index> size = from.size;
    for (const int a : order) {
      Pass& pass = plan.pass[a];
      pass.axis = onto[a];
      pass.begin = 0;
      size[a] = pass.count = onto[a].count;
      const Destination next = a == order.back() ? to : take(size);
      steps_.spread(from, std::exchange(is_values, false), pass,
                    has_outside ? spec_.domain.inside[a] : inside_of(1, Outside::extend), a, next);
      from = next.array;
    }
  }

  /// Applies the prefilter's transpose. The prefilter is its own transpose under `wrap` and
  /// `reflect`. Under `clamp` and `constant` the halo of the sums extends past the filter's
  /// horizon, so `reflect` can be used at its ends with no loss.
  Array filter(const Array& sums) {
    Spec spec = spec_;
    spec.fill = {0};
    spec.domain.channels = sums.channels;
    for (int a = 0; a < spec.domain.rank; ++a) {
      const Axis& axis = axis_[a];
      spec.domain.axis[a] = {axis.count,
                             is_periodic(axis.boundary) ? axis.boundary : Boundary::reflect, 0,
                             axis.count};
    }
    const auto mend = [&](const Array& array, Boundary boundary, Mending how) {
      for (int a = 0; a < spec.domain.rank; ++a) {
        if (spec.poles[a].count > 0 && axis_[a].boundary == boundary) {
          steps_.mend(array, a, axis_[a], how);
        }
      }
    };
    const Array filtered = take(axis_).array;
    mend(sums, Boundary::mirror, Mending::doubled);
    steps_.filter(spec, sums, filtered);
    mend(filtered, Boundary::mirror, Mending::halved);
    mend(filtered, Boundary::clamp, Mending::gathered);
    return filtered;
  }

  const Request& request_;
  const Spec& spec_;
  Scratch& scratch_;
  AdjointSteps& steps_;
  Triple<Axis> axis_;
  Destination image_;
};

}  // namespace

Triple<Axis> summed_axes(const Spec& spec) {
  Triple<Axis> axes = spec.domain.axis;
  for (int a = 0; a < spec.domain.rank; ++a) {
    Axis& axis = axes[a];
    if (is_periodic(axis.boundary) || spec.poles[a].count == 0) {
      // Taps that read the fill value are summed in one extra entry at each end, which is dropped.
      const Index rim =
          axis.boundary == Boundary::constant && spec.method == Method::spline ? 1 : 0;
      axis = {axis.size, axis.boundary, -rim, axis.size + 2 * rim};
    }
  }
  return axes;
}

bool spreads(const Request& request) {
  if (!request.separable || request.spec.differentiates()) {
    return false;
  }
  bool stays_inside = true;
  bool stays_near = true;
  for (int a = 0; a < request.spec.domain.rank; ++a) {
    const Pass& pass = request.separable->pass[a];
    const Interval& inside = request.spec.domain.inside[a];
    stays_inside = stays_inside && inside.holds(pass.position(0)) &&
                   inside.holds(pass.position(pass.outputs - 1));
    // If the outputs spanned many periods of the boundary, each sample would have to search all of
    // them for its terms.
    stays_near = stays_near && std::abs(pass.position(pass.outputs - 1) - pass.offset) <=
                                   1.25 * static_cast<double>(pass.axis.size);
  }
  const bool moves_outputs = request.spec.domain.outside == Outside::nearest && !stays_inside;
  if (moves_outputs && request.must_be_separable()) {
    refuse("the adjoint of a low-pass cannot follow outside=nearest");
  }
  return request.must_be_separable() || (stays_near && !moves_outputs);
}

void run_adjoint(const Request& request, const Queue& queue, AdjointSteps& steps) {
  Transposing(request, queue, steps).run();
}

}  // namespace texwarp::detail
