#include "splines/table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>

#include "core/fail.hpp"
#include "platform/memory.hpp"
#include "splines/fit.hpp"

namespace texwarp::detail {
namespace {

static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= SplineTable::alignment);

/// With this many cells per interval, 3% of the cells hold more than one knot if the knots are
/// scattered at random.
constexpr Index cells_an_interval = 4;
/// Above 2^24, a float cannot hold every cell number.
constexpr Index most_cells = Index{1} << 24;

template <class T>
void make_guesses(const Curve<T>& curve, const T* knots, std::span<int> guesses, Pulse& pulse) {
  for (int i = 1; i < curve.intervals; pulse(i++)) {
    ++guesses[curve.cell_of(knots[i])];
  }
  int passed = 0;
  for (int& guess : guesses) {
    const int inside = guess;
    guess = (passed << guess_shift) + std::min(inside, crowded);
    passed += inside;
  }
}

/// Whether the cubic can be stored in T: no coefficient overflows, or underflows by enough to show
/// in values of the given magnitude.
template <class T>
bool fits(const Cubic& cubic, double width, double magnitude) {
  constexpr double epsilon = std::numeric_limits<T>::epsilon();
  double unseen = epsilon * std::min(magnitude, std::numeric_limits<double>::max());
  // On a very wide interval, the cubic term may already have underflowed in the fit, in double.
  // That is accepted if the error is negligible in absolute terms, as in the tail of a Gaussian.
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
void fit_terms(const SplineSamples& samples, const SplineEnds& ends, Terms<T>* linear,
               Terms<T>* cubic, Pulse& pulse) {
  const std::vector<double>& x = samples.knots;
  const Index channels = std::ssize(samples.values);
  for (Index channel = 0; channel < channels; ++channel) {
    const std::vector<Cubic> cubics = fit_spline(x, samples.values[channel], ends, channel, pulse);
    const auto [low, high] = std::ranges::minmax(samples.values[channel]);
    // The end slopes count toward the magnitude, since they alone shape a spline whose values are
    // all zero.
    const double magnitude = std::max({-low, high, std::abs(cubics[0][1]) * (x[1] - x[0]),
                                       std::abs(cubics.back()[1]) * (x.back() - x[x.size() - 2])});
    for (std::size_t i = 0; i < cubics.size(); pulse(i++)) {
      const Cubic& c = cubics[i];
      if (!fits<T>(c, x[i + 1] - x[i], magnitude)) {
        reject("the coefficients between the knots at ", x[i], " and ", x[i + 1],
               " are out of the range of ", name(element_type_of<T>()), "; ",
               sizeof(T) < sizeof(double) ? "use float64, or " : "", "change the units");
      }
      linear[i * channels + channel] = {static_cast<T>(c[0]), static_cast<T>(c[1])};
      cubic[i * channels + channel] = {static_cast<T>(c[2]), static_cast<T>(c[3])};
    }
  }
}

}  // namespace

SplineTable::SplineTable(ElementType type, Index splines, double knots, Index channels)
    : type_(type) {
  with_real(type, [&]<class T>(T) {
    // Each spline has four arrays, and each array may need padding.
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
    bytes_.resize(round_up(splines * Index{sizeof(Curve<T>)}, alignment));
  });
}

Index SplineTable::append(std::size_t bytes, Pulse& pulse) {
  constexpr Index bytes_at_once = 1 << 16;
  const Index at = std::ssize(bytes_);
  const Index end = at + round_up(static_cast<Index>(bytes), alignment);
  while (std::ssize(bytes_) < end) {
    const Index more = std::min(end - std::ssize(bytes_), bytes_at_once);
    bytes_.resize(bytes_.size() + more);
    pulse.count(more / alignment);
  }
  return at;
}

void SplineTable::add(const SplineSamples& samples, const SplineEnds& ends, Index target,
                      const SplineOptions& options, Pulse& pulse) {
  with_real(type_, [&]<class T>(T) {
    const std::vector<double>& x = samples.knots;
    const auto first = static_cast<T>(x.front());
    const auto last = static_cast<T>(x.back());
    const Index cells = std::min(cells_an_interval * (std::ssize(x) - 1), most_cells);
    const T scale = static_cast<T>(cells) / (last - first);
    const bool periodic = ends.first.kind == SplineEnd::Kind::periodic;
    Curve<T> made{.target = target,
                  .first = first,
                  .last = last,
                  .scale = is_finite(scale) ? scale : 0,
                  .fill = static_cast<T>(options.fill),
                  .last_cell = static_cast<int>(cells - 1),
                  .intervals = static_cast<int>(x.size() - 1),
                  .channels = static_cast<int>(samples.values.size()),
                  .outside = options.outside.value_or(periodic ? SplineOutside::periodic
                                                               : SplineOutside::extrapolate)};
    // One extra guess gives the upper bound for the search in the last cell.
    const std::size_t guesses = cells + 1;
    const std::size_t terms = (x.size() - 1) * samples.values.size();
    made.knots_at = append(x.size() * sizeof(T), pulse);
    made.guesses_at = append(guesses * sizeof(int), pulse);
    made.linear_at = append(terms * sizeof(Terms<T>), pulse);
    made.cubic_at = append(terms * sizeof(Terms<T>), pulse);
    std::ranges::copy(x, part<T>(made.knots_at));
    make_guesses(made, part<T>(made.knots_at), {part<int>(made.guesses_at), guesses}, pulse);
    fit_terms(samples, ends, part<Terms<T>>(made.linear_at), part<Terms<T>>(made.cubic_at), pulse);
    part<Curve<T>>(0)[size_] = made;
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
