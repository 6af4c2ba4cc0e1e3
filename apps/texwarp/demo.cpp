// texwarp demo
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <texwarp/detail/environment.hpp>
#include <texwarp/texwarp.hpp>

#include "io/base/grid.hpp"
#include "io/base/stopwatch.hpp"
#include "io/base/vectors.hpp"
#include "io/request/flags.hpp"
#include "messages.hpp"
#include "phantom.hpp"
#include "picture/canvas.hpp"
#include "subcommand.hpp"

namespace texwarp::cli {
namespace {

struct Arguments {
  std::filesystem::path picture = "texwarp-demo.png";
  Options options{.outside = Outside::fill};
};

constexpr std::array tabled_kernels{"nearest",  "linear",   "mitchell", "catmull-rom", "keys",
                                    "lanczos2", "lanczos3", "lanczos4", "lanczos5",    "bspline2",
                                    "bspline3", "bspline4", "bspline5"};
constexpr std::array pictured_kernels{"nearest", "linear", "catmull-rom", "bspline3", "bspline5"};

constexpr double middle = (phantom_side - 1) / 2.0;
constexpr double degrees = 30;

Geometry cube() { return {.size = {phantom_side, phantom_side, phantom_side}}; }

Affine oblique() {
  return Affine::rotation({1, 1, 3}, to_radians(degrees), {middle, middle, middle});
}

// Without an explicit device, takes the first GPU if there is one. `auto` would never choose it,
// because this job takes less time than starting CUDA.
DeviceInfo choose_device(const Device& flag) {
  const Device wanted = detail::requested_device(flag);
  const std::vector<DeviceInfo> present = devices();
  if (wanted == Device{}) {
    return present[present.size() > 1 ? 1 : 0];
  }
  for (const DeviceInfo& info : present) {
    if (info.device.kind == wanted.kind &&
        (wanted.ordinal < 0 || wanted.ordinal == info.device.ordinal)) {
      return info;
    }
  }
  throw std::runtime_error(text("there is no device ", wanted.name(), ": ",
                                present.size() > 1 ? "see texwarp info" : why_no_gpu()));
}

void print_row(const ImageView& phantom, const std::vector<float>& truth, const Options& options) {
  std::vector<float> result(truth.size());
  double best_ms = INFINITY;
  // The first run pays for loading code and allocating memory.
  for (int run = 0; run < 2; ++run) {
    Stopwatch stopwatch;
    resample(phantom, oblique(), {result, phantom.size()}, options);
    best_ms = std::min(best_ms, stopwatch.lap());
  }
  double squares = 0;
  double largest = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const double error = std::abs(result[i] - truth[i]);
    squares += error * error;
    largest = std::max(largest, error);
  }
  std::cout << text(std::left, std::setw(13), options.kernel[0].name(), std::setw(10),
                    name(options.precision), std::right, std::fixed, std::setprecision(1),
                    std::setw(9), best_ms, std::scientific, std::setw(12),
                    std::sqrt(squares / static_cast<double>(truth.size())), std::setw(12), largest)
            << '\n'
            << std::flush;
}

void print_table(const ImageView& phantom, Options options) {
  const std::vector<float> truth = phantom_on(cube(), oblique());
  std::vector precisions{options.precision};
  if (options.device.kind == Device::Kind::cuda && options.precision == Precision::exact) {
    precisions.push_back(Precision::hardware);
  }
  std::cout << "kernel       precision   time/ms   rms error   max error\n";
  for (const Precision precision : precisions) {
    for (const char* kernel_name : tabled_kernels) {
      const Kernel kernel = Kernel::named(kernel_name);
      // These two kernels gain nothing from the texture unit's filter.
      if (precision != Precision::hardware ||
          (kernel != Kernel::nearest() && kernel != Kernel::mitchell())) {
        options.kernel = kernel;
        options.precision = precision;
        print_row(phantom, truth, options);
      }
    }
  }
}

// Black through red and yellow to white, over three decades of error.
Colour error_colour(float error) {
  const float heat = std::log10(std::max(std::abs(error), 1e-9F) / 3e-4F);
  return {heat, heat - 1, heat - 2};
}

Canvas draw_slices(const ImageView& phantom, Options options) {
  constexpr int side = 2 * phantom_side;
  constexpr int margin = 12;
  constexpr int pitch = side + margin;
  constexpr int upper = margin + Canvas::line_height;
  constexpr int lower = upper + pitch + Canvas::line_height;
  const Geometry slice = with_size(cube(), {side, side, 1}, Alignment::centre);
  const std::vector<float> truth = phantom_on(slice, oblique());

  Canvas canvas(margin + pitch * static_cast<int>(1 + pictured_kernels.size()), lower + pitch);
  const auto paint = [&](Pixel corner, const std::string& title, const auto& colour_at) {
    canvas.write({corner.x, corner.y - Canvas::line_height - 2}, title, caption_colour);
    for (int i = 0; i < side * side; ++i) {
      canvas.blend({corner.x + i % side, corner.y + i / side}, colour_at(i));
    }
  };
  const auto grey = [](float value) { return Colour{value, value, value}; };
  paint({margin, upper}, "truth", [&](int i) { return grey(truth[i]); });

  int left = margin;
  options.precision = Precision::exact;
  std::vector<float> result(truth.size());
  for (const char* kernel : pictured_kernels) {
    options.kernel = Kernel::named(kernel);
    resample(phantom, oblique(), ImageView(result, slice.size).with_geometry(slice), options);
    left += pitch;
    paint({left, upper}, kernel, [&](int i) { return grey(result[i]); });
    paint({left, lower}, text(kernel, ": error"),
          [&](int i) { return error_colour(result[i] - truth[i]); });
  }

  constexpr int bar_width = 24;
  constexpr int bar_left = margin + side - bar_width;
  for (int i = 0; i < bar_width * side; ++i) {
    const int y = i / bar_width;
    const float decades = 3 * static_cast<float>(y) / (side - 1);
    canvas.blend({bar_left + i % bar_width, lower + y},
                 error_colour(0.3F / std::pow(10.F, decades)));
  }
  int row = 0;
  for (const std::string_view tick : {"  30%", "   3%", " 0.3%", "0.03%"}) {
    canvas.write({bar_left - 6 * Canvas::letter_width, lower + row++ * (side - 16) / 3}, tick,
                 remark_colour);
  }
  row = 0;
  for (const std::string_view line :
       {"one oblique slice,", "enlarged twice", "", "error as a share", "of the range"}) {
    canvas.write({margin, lower + row++ * Canvas::line_height}, line, remark_colour);
  }
  return canvas;
}

void run(const Arguments& a) {
  const DeviceInfo device = choose_device(a.options.device);
  Options options = a.options;
  options.device = device.device;
  if (options.precision == Precision::hardware && device.device.kind != Device::Kind::cuda) {
    throw std::runtime_error("--precision hardware needs a GPU");
  }
  const std::vector<float> voxels = phantom_on(cube());
  const ImageView phantom(voxels, cube().size);
  const std::unique_ptr<ImageWriter> picture = draw_slices(phantom, options).stage(a.picture);

  std::cout << "A phantom of " << to_text(cube().size) << " voxels, turned " << degrees
            << " degrees about an oblique axis.\n"
            << "Device: " << device.device.name() << ", " << device.description << "\n\n";
  print_table(phantom, options);
  picture->commit();
  std::cout << "\nErrors are against the analytic phantom, whose range is about 1.\n"
            << "Times are of the whole call: the prefilter and any copies to and from a GPU too.\n"
            << "Picture: " << printable(absolute(a.picture).string()) << '\n';
}

}  // namespace

Subcommand demo_subcommand() {
  const auto a = std::make_shared<Arguments>();
  return {"demo",
          "Reslice a phantom with each kernel; print times and errors, and draw the slices",
          "  texwarp demo\n"
          "  texwarp demo --device cpu -o cpu.png",
          {{"Options",
            {{"-o,--output", "PNG", "Where the picture goes (default texwarp-demo.png)",
              [a](const std::string& value) { a->picture = picture_path(value); }}}},
           hardware_flags(a->options)},
          [a] { run(*a); }};
}

}  // namespace texwarp::cli
