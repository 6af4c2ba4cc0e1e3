// The conventions of OpenCV and SciPy, from lib/compat.
#include <texwarp/detail/cv_video.hpp>

#include "api/scipy_modes.hpp"
#include "module.hpp"

namespace texwarp::python {
namespace {

using namespace detail::compat;
using Pair = std::array<Index, 2>;
using Point = std::array<double, 2>;

Numbers numbers_of(const Doubles& matrix) {
  if (matrix.size() == 0) {
    return {};
  }
  return {static_cast<int>(matrix.shape(0)), static_cast<int>(matrix.shape(1)),
          std::vector(matrix.data(), matrix.data() + matrix.size())};
}

Maps maps_of(const std::vector<ImageView>& maps) {
  return {maps.at(0), maps.size() > 1 ? maps[1] : ImageView{}};
}

Extent extent_of(const Pair& size) { return {size[0], size[1]}; }

/// Precision, device, threads and antialias come from `options`.
void make_settings(Settings* settings, int flags, int border, const std::array<double, 4>& value,
                   const std::optional<std::string>& kernel, const Options& options) {
  new (settings) Settings{flags,
                          border,
                          value,
                          {kernel ? std::optional(Kernel::named(*kernel)) : std::nullopt,
                           options.antialias, options.precision, options.device, options.threads}};
}

void make_camera(Camera* camera, const Doubles& matrix, const Doubles& distortion, bool fisheye,
                 const Doubles& rotation, const Doubles& new_matrix) {
  new (camera) Camera{numbers_of(matrix), numbers_of(distortion),
                      fisheye ? opencv::LensModel::fisheye : opencv::LensModel::pinhole,
                      numbers_of(rotation), numbers_of(new_matrix)};
}

void run_calls(std::vector<Call> calls, const std::vector<ImageView>& outputs,
               const Context& context) {
  for (Call& call : calls) {
    call.options = in_context(std::move(call.options), context);
    call.options.progress = check_signals;
  }
  run(calls, outputs);
}

void bind_calls(nb::module_& module) {
  nb::class_<Settings>(module, "CvSettings").def("__init__", make_settings);
  nb::class_<Camera>(module, "Camera").def("__init__", make_camera);
  nb::enum_<MatrixShape>(module, "MatrixShape")
      .value("affine", MatrixShape::affine)
      .value("perspective", MatrixShape::perspective)
      .value("either", MatrixShape::either);
  nb::class_<Call>(module, "CvCall")
      .def_prop_ro("size", [](const Call& call) { return Pair{call.size[0], call.size[1]}; })
      .def_prop_ro("transparent", &Call::transparent);
  module.def("run_calls", run_calls, WithoutGil());
  module.def("describe_remap", [](const ImageView& image, const std::vector<ImageView>& maps,
                                  const Settings& settings) {
    return describe_remap(image, maps_of(maps), settings);
  });
  module.def("describe_warp", [](const ImageView& image, const Doubles& matrix, MatrixShape shape,
                                 const Pair& size, const Settings& settings) {
    return describe_warp(image, numbers_of(matrix), shape, extent_of(size), settings);
  });
  module.def("describe_resize", [](const ImageView& image, const Pair& size, const Point& factors,
                                   const Settings& settings) {
    return describe_resize(image, extent_of(size), factors, settings);
  });
  module.def("describe_polar", [](const ImageView& image, const Pair& size, const Point& centre,
                                  double radius, const Settings& settings) {
    return describe_polar(image, extent_of(size), centre, radius, settings);
  });
  module.def("describe_undistort",
             [](const ImageView& image, const Camera& camera, const Settings& settings) {
               return describe_undistort(image, camera, {}, settings);
             });
}

using Frame = std::future<std::string>;

void wait_for(const Frame& frame) {
  while (frame.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout) {
    check_signals(0);
  }
}

void bind_video(nb::module_& module) {
  nb::class_<StandingWarp>(module, "StandingWarp")
      .def_static("from_matrix",
                  [](const Doubles& matrix, const Pair& size, const Settings& settings) {
                    return StandingWarp(numbers_of(matrix), extent_of(size), settings);
                  })
      .def_static(
          "from_maps",
          [](const std::vector<ImageView>& maps, Settings settings, const Context& context) {
            settings.extras.stream = stream_of(context);
            return StandingWarp(maps_of(maps), settings);
          },
          WithoutGil())
      .def_static("from_camera",
                  [](const Camera& camera, const Pair& size, const Settings& settings) {
                    return StandingWarp(camera, extent_of(size), settings);
                  })
      .def(
          "describe",
          [](const StandingWarp& warp, const ImageView& image, const Doubles& matrix) {
            return warp.describe(image, numbers_of(matrix));
          },
          WithoutGil());

  nb::class_<Frame>(module, "Frame").def("wait", wait_for, WithoutGil()).def("check", &Frame::get);
  nb::class_<FrameQueue>(module, "FrameQueue")
      .def(nb::init<>())
      .def("submit", &FrameQueue::submit, WithoutGil());
  module.attr("frames_at_once") = FrameQueue::depth;
}

void sample_spline(Address coefficients, const std::vector<Index>& shape, const Options& options,
                   bool repeats, Address points, Index count, Address values) {
  sample_any_rank(
      {pointer_at<const double*>(coefficients), shape, options.kernel[0], options.boundary[0],
       options.outside, options.fill.values.at(0), repeats, options.progress},
      pointer_at<const double*>(points), count, pointer_at<double*>(values));
}

}  // namespace

void bind_peers(nb::module_& module) {
  bind_calls(module);
  bind_video(module);
  module.def("sample_any_rank", sample_spline, WithoutGil());
}

}  // namespace texwarp::python
