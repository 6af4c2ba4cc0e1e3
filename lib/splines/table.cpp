#include "splines/table.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <new>

#include "core/fail.hpp"
#include "platform/memory.hpp"
#include "splines/fit.hpp"

namespace texwarp::detail {
namespace {

static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= SplineTable::alignment);

/// With knots scattered at random, 3% of the cells then hold more than one.
constexpr Index cells_an_interval = 4;
/// A float counts no further.
constexpr Index most_cells = Index{1} << 24;

template <class T>
std::vector<int> make_guesses(const Curve<T>& curve, const std::vector<T>& knots) {
  // The entry after the last cell ends that cell's search.
  std::vector<int> guesses(curve.last_cell + 2);
  for (int i = 1; i < curve.intervals; ++i) {
    ++guesses[curve.cell_of(knots[i])];
  }
  int passed = 0;
  for (int& guess : guesses) {
    const int inside = guess;
    guess = (passed << guess_shift) + std::min(inside, crowded);
    passed += inside;
  }
  return guesses;
}

/// Whether no coefficient overflows in T, nor underflows by enough to show in the values.
template <class T>
bool fits(const Cubic& cubic, double width, double magnitude) {
  constexpr double epsilon = std::numeric_limits<T>::epsilon();
  double unseen = epsilon * std::min(magnitude, std::numeric_limits<double>::max());
  // The fit's own underflow, which shows on a vast interval. Values that are themselves next to
  // nothing, as in the tail of a Gaussian, are let pass.
  constexpr double negligible = 1e-200;
  const double underflow = std::numeric_limits<double>::denorm_min() * width * width * width;
  if (magnitude > 0 && !std::isnormal(cubic[3]) && underflow > std::max(unseen, negligible)) {
    return false;
  }
  for (const double coefficient : cubic) {
    const double lost = std::abs(coefficient - static_cast<T>(coefficient));
    if (!is_finite(lost) || lost > epsilon * std::abs(coefficient) + unseen) {
      return false;
    }
    unseen /= width;
  }
  return true;
}

template <class T>
struct Planes {
  std::vector<Terms<T>> linear;
  std::vector<Terms<T>> cubic;
};

template <class T>
Planes<T> fit_planes(const SplineSamples& samples, const SplineEnds& ends) {
  const std::vector<double>& x = samples.knots;
  const Index channels = std::ssize(samples.values);
  const std::size_t count = (x.size() - 1) * channels;
  Planes<T> planes{std::vector<Terms<T>>(count), std::vector<Terms<T>>(count)};
  for (Index channel = 0; channel < channels; ++channel) {
    const std::vector<Cubic> cubics = fit_spline(x, samples.values[channel], ends, channel);
    const auto [low, high] = std::ranges::minmax(samples.values[channel]);
    // The slopes at the ends count too, since they alone shape a spline through zeros.
    const double magnitude = std::max({-low, high, std::abs(cubics[0][1]) * (x[1] - x[0]),
                                       std::abs(cubics.back()[1]) * (x.back() - x[x.size() - 2])});
    for (std::size_t i = 0; i < cubics.size(); ++i) {
      const Cubic& c = cubics[i];
      if (!fits<T>(c, x[i + 1] - x[i], magnitude)) {
        reject("the coefficients between the knots at ", x[i], " and ", x[i + 1],
               " are out of the range of ", name(element_type_of<T>()), "; ",
               sizeof(T) < sizeof(double) ? "use float64, or " : "", "change the units");
      }
      planes.linear[i * channels + channel] = {static_cast<T>(c[0]), static_cast<T>(c[1])};
      planes.cubic[i * channels + channel] = {static_cast<T>(c[2]), static_cast<T>(c[3])};
    }
  }
  return planes;
}

}  // namespace

SplineTable::SplineTable(ElementType type, Index splines, double knots, Index channels)
    : type_(type) {
  with_real(type, [&]<class T>(T) {
    // A spline has four parts to align.
    constexpr double a_spline = sizeof(Curve<T>) + 4 * alignment;
    const double a_knot = sizeof(T) + cells_an_interval * sizeof(int) +
                          2.0 * sizeof(Terms<T>) * static_cast<double>(channels);
    const double bytes = a_spline * static_cast<double>(splines) + a_knot * knots;
    try {
      if (bytes > static_cast<double>(cpu::total_memory())) {
        throw std::bad_alloc();
      }
      bytes_.reserve(static_cast<std::size_t>(bytes));
    } catch (const std::bad_alloc&) {
      fail(ErrorCode::out_of_memory, "a table of ", knots, " knots and ", channels,
           " channel(s) would need ", bytes, " bytes of host memory");
    }
    append(std::vector<Curve<T>>(splines));
  });
}

template <class E>
Index SplineTable::append(const std::vector<E>& elements) {
  const Index at = std::ssize(bytes_);
  const Index bytes = std::ssize(elements) * static_cast<Index>(sizeof(E));
  bytes_.resize(at + round_up(bytes, alignment));
  std::memcpy(bytes_.data() + at, elements.data(), bytes);
  return at;
}

void SplineTable::add(const SplineSamples& samples, const SplineEnds& ends, Index target,
                      const SplineOptions& options) {
  with_real(type_, [&]<class T>(T) {
    const std::vector<T> x(samples.knots.begin(), samples.knots.end());
    const Planes<T> planes = fit_planes<T>(samples, ends);
    const Index cells = std::min(cells_an_interval * (std::ssize(x) - 1), most_cells);
    const T scale = static_cast<T>(cells) / (x.back() - x.front());
    const bool periodic = ends.first.kind == SplineEnd::Kind::periodic;
    Curve<T> made{.target = target,
                  .first = x.front(),
                  .last = x.back(),
                  .scale = is_finite(scale) ? scale : 0,
                  .fill = static_cast<T>(options.fill),
                  .last_cell = static_cast<int>(cells - 1),
                  .intervals = static_cast<int>(x.size() - 1),
                  .channels = static_cast<int>(samples.values.size()),
                  .outside = options.outside.value_or(periodic ? SplineOutside::periodic
                                                               : SplineOutside::extrapolate)};
    made.knots_at = append(x);
    made.guesses_at = append(make_guesses(made, x));
    made.linear_at = append(planes.linear);
    made.cubic_at = append(planes.cubic);
    std::memcpy(bytes_.data() + size_ * sizeof made, &made, sizeof made);
  });
  ++size_;
}

std::vector<double> SplineTable::knots(Index spline) const {
  return with_real(type_, [&]<class T>(T) {
    const T* first = part<T>(curve<T>(spline).knots_at);
    return std::vector<double>(first, first + curve<T>(spline).intervals + 1);
  });
}

std::vector<double> SplineTable::coefficients(Index spline) const {
  return with_real(type_, [&]<class T>(T) {
    const Curve<T>& stored = curve<T>(spline);
    const Index count = static_cast<Index>(stored.intervals) * stored.channels;
    std::vector<double> powers(4 * count);
    for (Index i = 0; i < count; ++i) {
      powers[i] = part<Terms<T>>(stored.cubic_at)[i].higher;
      powers[count + i] = part<Terms<T>>(stored.cubic_at)[i].lower;
      powers[2 * count + i] = part<Terms<T>>(stored.linear_at)[i].higher;
      powers[3 * count + i] = part<Terms<T>>(stored.linear_at)[i].lower;
    }
    return powers;
  });
}

}  // namespace texwarp::detail
