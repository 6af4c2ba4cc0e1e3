#include "splines/samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/arrays.hpp"
#include "core/fail.hpp"
#include "core/host_array.hpp"
#include "plan/engine.hpp"

namespace texwarp::detail {
namespace {

/// This limit lets a guess (see `guess_shift`), and the sum of two interval numbers, fit in an int.
constexpr Index most_knots = Index{1} << (31 - guess_shift);

using Lists = std::vector<std::vector<double>>;

Lists read_channels(Array array, const Options& options, Pulse& pulse) {
  HostArray copy;
  if (array.residence.on_gpu) {
    copy = HostArray(packed_like(array));
    on_device(cuda::backend(array.residence.ordinal), options, options.stream,
              [&](const Queue& queue) {
                queue.refuse_capture("the fitting of a spline");
                with_scratch(queue, [&](const Queue& on) {
                  const Array packed = on.scratch->take(copy.array());
                  if (!on.is_rehearsal()) {
                    on.backend.fetch(array, packed, on);
                    on.backend.deliver(packed, copy.array(), on);
                  }
                });
              });
    array = copy.array();
  }
  return pulse.list(array.channels, [&](Index c) {
    return pulse.list(array.size[0], [&](Index i) {
      return array.load<double>(i * array.stride[0] + c * array.channel_stride);
    });
  });
}

void check_shapes(const ImageView& knots, const ImageView& values) {
  if (knots.rank() != 1 || knots.channels != 1) {
    reject("knots have size ", knots.size(), " and ", knots.channels,
           " channel(s); they must be 1-D, with one channel");
  }
  if (values.size() != knots.size()) {
    reject("there are ", knots.size(), " knots, but the values have size ", values.size());
  }
  if (knots.size()[0] < 2) {
    reject("a spline needs at least 2 knots, but knot ", knots.size()[0], " is missing");
  }
  if (knots.size()[0] > most_knots || values.channels > most_knots) {
    refuse("a spline has ", knots.size(), " knots and ", values.channels,
           " channel(s); the limit of each is ", most_knots);
  }
}

void check_end(const SplineEnd& end, const char* which, Index channels) {
  if (end.kind < SplineEnd::Kind::first_derivative || end.kind > SplineEnd::Kind::periodic) {
    reject("the ", which, " end has the unknown kind ", static_cast<int>(end.kind));
  }
  const Index count = std::ssize(end.value.values);
  if (count != 1 && count != channels) {
    reject("the ", which, " end has ", count, " derivatives for ", channels, " channel(s)");
  }
  for (const double derivative : end.value.values) {
    if (!is_finite(derivative)) {
      reject("the derivative at the ", which, " end is ", derivative, "; it must be finite");
    }
  }
}

/// Throws unless the first and last values are equal, as periodic ends require. It allows for
/// rounding, as between sin(0) and sin(2 pi), and accepts all that SciPy accepts.
void check_closed(const Lists& values, ElementType given, Index first, Index last) {
  constexpr double scipy_tolerance = 1e-15;
  const double share =
      given == ElementType::float32 ? 4 * std::numeric_limits<float>::epsilon() : scipy_tolerance;
  for (const std::vector<double>& y : values) {
    const auto [low, high] = std::ranges::minmax(y);
    if (std::abs(y[first] - y[last]) > scipy_tolerance + share * std::max(-low, high)) {
      reject("periodic ends need equal values at the first and the last knot, but value ", first,
             " is ", y[first], " and value ", last, " is ", y[last], ", a difference of ",
             y[last] - y[first]);
    }
  }
}

}  // namespace

SplineSamples read_samples(const ImageView& knots, const ImageView& values, const SplineEnds& ends,
                           ElementType type, const Options& options, Pulse& pulse) {
  const Array knot_array = input_array(knots, "knots");
  const Array value_array = input_array(values, "values");
  check_shapes(knots, values);
  check_end(ends.first, "first", values.channels);
  check_end(ends.last, "last", values.channels);
  const bool periodic = ends.first.kind == SplineEnd::Kind::periodic;
  if (periodic != (ends.last.kind == SplineEnd::Kind::periodic)) {
    reject("one end is periodic, so the other must be too");
  }

  std::vector<double> x = std::move(read_channels(knot_array, options, pulse)[0]);
  Lists y = read_channels(value_array, options, pulse);
  const auto rounded = [&](double v) {
    return type == ElementType::float32 ? static_cast<float>(v) : v;
  };
  for (std::size_t i = 0; i < x.size(); pulse(i++)) {
    if (!is_finite(rounded(x[i]))) {
      reject("knot ", i, " is ", x[i], "; knots must be finite in ", name(type));
    }
    x[i] = rounded(x[i]);
    for (const std::vector<double>& channel : y) {
      if (!is_finite(rounded(channel[i]))) {
        reject("value ", i, " is ", channel[i], "; values must be finite in ", name(type));
      }
    }
  }

  std::vector<int> order = pulse.list(x.size(), [](auto i) { return static_cast<int>(i); });
  if (!std::ranges::is_sorted(x)) {
    std::size_t comparisons = 0;
    std::ranges::stable_sort(order, [&](int a, int b) {
      pulse(comparisons++);
      return x[a] < x[b];
    });
  }
  for (std::size_t i = 1; i < order.size(); pulse(i++)) {
    if (x[order[i]] == x[order[i - 1]]) {
      reject("knot ", order[i], " repeats knot ", order[i - 1], ": both are ", x[order[i]], " in ",
             name(type));
    }
  }
  if (!is_finite(rounded(x[order.back()] - x[order.front()]))) {
    reject("the distance from knot ", order.front(), " to knot ", order.back(), " overflows ",
           name(type));
  }
  if (periodic) {
    check_closed(y, values.type, order.front(), order.back());
  }
  const auto in_order = [&](const std::vector<double>& list) {
    return pulse.list(order.size(), [&](std::size_t i) { return list[order[i]]; });
  };
  std::ranges::transform(y, y.begin(), in_order);
  return {in_order(x), std::move(y)};
}

}  // namespace texwarp::detail
