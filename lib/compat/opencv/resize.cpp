// `cv::resize`: finds the input position of each output pixel, which depends on the interpolation
// flag. Positions are an affine transform where that reproduces OpenCV's rounding, and otherwise a
// table.
#include <algorithm>
#include <cmath>
#include <texwarp/detail/steps.hpp>
#include <texwarp/math/boundary.hpp>
#include <utility>

#include "compat/opencv/settings.hpp"
#include "core/fail.hpp"
#include "platform/host_memory.hpp"

namespace texwarp::detail::compat {
namespace {

/// Maps an output index i to the input coordinate `scale * i + offset`.
struct Line {
  double scale;
  double offset;
};

struct ResizedAxis {
  Index from;
  Index to;
  /// Output pixels per input pixel. It is `to / from` unless the caller gave fx and fy.
  double factor;

  /// Input pixels per output pixel. As in OpenCV it is rounded twice, unlike `from / to`, which
  /// matters wherever a floor is taken.
  [[nodiscard]] double scale() const { return 1 / factor; }

  [[nodiscard]] Line centres() const { return {scale(), (scale() - 1) / 2}; }

  /// For INTER_NEAREST, which takes the input pixel that holds the output pixel's top left corner.
  [[nodiscard]] Line corners() const { return {scale(), -0.5}; }

  /// For INTER_NEAREST_EXACT, which ignores fx and fy. OpenCV 4 steps in 16.16 fixed point, which
  /// holds lengths below 2^15. Its starting offset differs before and from 4.8.
  [[nodiscard]] Line exact_centres(int release) const {
    constexpr Index one = 1 << 16;
    const Index step = (from * one + to / 2) / to;
    if (release >= 500 || from >= one / 2 || step < 2) {
      return ResizedAxis{from, to, static_cast<double>(to) / static_cast<double>(from)}.centres();
    }
    const Index start = step / 2 - (release < 408 ? 1 : from % 2);
    return {static_cast<double>(step) / one, static_cast<double>(start) / one - 0.5};
  }

  [[nodiscard]] double first_pixel(Index i) const {
    return std::floor(static_cast<double>(i) * scale());
  }

  /// Whether `corners` picks the same pixels as OpenCV. It does not if rounding leaves OpenCV's
  /// product `i * scale()` just short of a whole number somewhere.
  [[nodiscard]] bool corners_are_linear() const {
    for (Index i = 0; i < to; ++i) {
      if (first_pixel(i) != nearest_sample(static_cast<double>(i) * scale() - 0.5)) {
        return false;
      }
    }
    return true;
  }

  /// OpenCV 5, like Pillow, finds the centres by a running sum, whose rounding decides each tie.
  [[nodiscard]] std::vector<double> summed_centres() const {
    const double step = static_cast<double>(from) / static_cast<double>(to);
    std::vector<double> pixels(to);
    std::ranges::generate(pixels, [&, sum = step / 2]() mutable {
      return std::min(std::floor(std::exchange(sum, sum + step)), static_cast<double>(from - 1));
    });
    return pixels;
  }

  [[nodiscard]] bool sum_meets_centres() const {
    Index i = 0;
    return std::ranges::all_of(summed_centres(), [&](double pixel) {
      return static_cast<Index>(pixel) == (2 * i++ + 1) * from / (2 * to);
    });
  }

  template <auto coordinate>
  [[nodiscard]] std::vector<double> each() const {
    std::vector<double> coordinates(to);
    for (Index i = 0; i < to; ++i) {
      coordinates[i] = (this->*coordinate)(i);
    }
    return coordinates;
  }

  /// Whether each output covers at most two input pixels, so that `two_pixel_mean` gives the true
  /// mean over its area.
  [[nodiscard]] bool two_pixels_hold_each_cell() const {
    return factor >= 1 && corners_are_linear();
  }

  /// If either axis is enlarged, INTER_AREA blends just two pixels per axis. The second one's
  /// weight is the fraction of the output's cell that lies past the first. Returns the coordinate
  /// at which linear interpolation gives that blend.
  [[nodiscard]] double two_pixel_mean(Index i) const {
    const double pixel = first_pixel(i);
    const auto share = static_cast<float>(static_cast<double>(i + 1) - (pixel + 1) * factor);
    return pixel + (share > 0 ? share - std::floor(share) : 0);
  }
};

Transform along(const Line& x, const Line& y) {
  return Affine{{x.scale, 0, x.offset}, {0, y.scale, y.offset}};
}

/// Sets the transform to a table with one coordinate per column and one per row, for coordinates
/// that are not an affine function of the index.
void tabulate(Call& call, const ResizedAxis& x, const ResizedAxis& y,
              std::vector<double> (ResizedAxis::*coordinates)() const) {
  const auto table = std::make_shared<std::vector<double>>((x.*coordinates)());
  std::ranges::copy((y.*coordinates)(), std::back_inserter(*table));
  const double* columns = table->data();
  call.transform = PixelMap{ImageView(columns, call.size).with_strides({1, 0}),
                            ImageView(columns + x.to, call.size).with_strides({0, 1})};
  call.storage = table;
}

ResizedAxis axis_of(Index from, Index to, double factor, const char* factor_name) {
  if (to > 0) {
    return {from, to, static_cast<double>(to) / static_cast<double>(from)};
  }
  if (!(factor > 0)) {
    reject("dsize is empty and ", factor_name, " is ", factor, "; it must be more than 0");
  }
  return {from, rounded_length(static_cast<double>(from) * factor, factor_name), factor};
}

/// Describing a resize visits each column and row, which for an absurd length takes many seconds.
/// So first check that the output and a table can be allocated. The memory is not touched.
void check_room_to_describe(const ImageView& image, Extent size) {
  constexpr Index quick_length = Index{1} << 24;
  if (size.width + size.height > quick_length) {
    try {
      cpu::allocate_on_host(static_cast<std::size_t>(bytes_of_output(image, size)) +
                            (size.width + size.height) * sizeof(double));
    } catch (const Error&) {
      refuse_output(image, size);
    }
  }
}

}  // namespace

Call describe_resize(const ImageView& image, Extent size, std::array<double, 2> factors,
                     const Settings& settings) {
  if (settings.flags < inter_nearest || settings.flags > inter_nearest_exact) {
    reject("interpolation ", settings.flags, " is not one of the INTER_ flags");
  }
  const Extent from = extent_of(image);
  size = size.empty() ? Extent{} : size;
  const ResizedAxis x = axis_of(from.width, size.width, factors[0], "fx");
  const ResizedAxis y = axis_of(from.height, size.height, factors[1], "fy");
  Call call = call_with_kernel(image, {x.to, y.to}, settings);
  const bool hardware = settings.extras.precision == Precision::hardware;
  if (call.size == image.size()) {
    // At the same size, OpenCV copies the image, whatever the factors.
    if (!settings.extras.kernel && !hardware) {
      call.options.kernel = Kernel::nearest();
      call.options.antialias = false;
    }
    return call;
  }
  check_room_to_describe(image, {x.to, y.to});
  call.transform = along(x.centres(), y.centres());
  const int interpolation = settings.extras.kernel ? inter_linear : settings.flags;
  if (interpolation == inter_nearest_exact) {
    call.transform = along(x.exact_centres(settings.release), y.exact_centres(settings.release));
    if (settings.release >= 500 && !call.options.antialias &&
        (!x.sum_meets_centres() || !y.sum_meets_centres())) {
      tabulate(call, x, y, &ResizedAxis::summed_centres);
    }
  } else if (interpolation == inter_nearest) {
    call.options.antialias = false;
    call.transform = along(x.corners(), y.corners());
    if (!x.corners_are_linear() || !y.corners_are_linear()) {
      tabulate(call, x, y, &ResizedAxis::each<&ResizedAxis::first_pixel>);
    }
  } else if (interpolation == inter_area) {
    // The mean over each cell is a low-pass filter already.
    call.options.antialias = false;
    const bool averages = settings.extras.antialias || (x.factor <= 1 && y.factor <= 1);
    if (averages && hardware) {
      refuse("precision hardware cannot take the mean over a cell, as INTER_AREA does here");
    }
    call.area =
        averages || (!hardware && x.two_pixels_hold_each_cell() && y.two_pixels_hold_each_cell());
    if (!call.area) {
      tabulate(call, x, y, &ResizedAxis::each<&ResizedAxis::two_pixel_mean>);
    }
  }
  return call;
}

}  // namespace texwarp::detail::compat
