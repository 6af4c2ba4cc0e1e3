// The conventions of OpenCV and SciPy, from lib/compat.
#include <texwarp/detail/cv_video.hpp>

#include "api/scipy_modes.hpp"
#include "module.hpp"

namespace texwarp::python {
namespace {

using namespace detail::compat;

void make_numbers(Numbers* numbers, const Doubles& matrix) {
  const auto length = [&](int a) {
    return matrix.size() > 0 ? static_cast<int>(matrix.shape(a)) : 0;
  };
  new (numbers) Numbers{length(0), length(1), {matrix.data(), matrix.data() + matrix.size()}};
}

/// Precision, device, threads and antialias come from `options`.
void make_settings(Settings* settings, int flags, int border, const std::array<double, 4>& value,
                   const std::optional<std::string>& kernel, const Options& options) {
  new (settings) Settings{flags,
                          border,
                          value,
                          {kernel ? std::optional(Kernel::named(*kernel)) : std::nullopt,
                           options.antialias, options.precision, options.device, options.threads}};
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
  nb::class_<Numbers>(module, "Numbers").def("__init__", make_numbers);
  nb::class_<Extent>(module, "Extent").def(nb::init<Index, Index>());
  nb::class_<Maps>(module, "Maps").def(nb::init<ImageView>()).def(nb::init<ImageView, ImageView>());
  nb::enum_<opencv::LensModel>(module, "LensModel")
      .value("pinhole", opencv::LensModel::pinhole)
      .value("fisheye", opencv::LensModel::fisheye);
  nb::class_<Camera>(module, "Camera")
      .def(nb::init<Numbers, Numbers, opencv::LensModel, Numbers, Numbers>());
  nb::enum_<MatrixShape>(module, "MatrixShape")
      .value("affine", MatrixShape::affine)
      .value("perspective", MatrixShape::perspective)
      .value("either", MatrixShape::either);
  nb::class_<Call>(module, "CvCall")
      .def_prop_ro("size", [](const Call& call) { return std::pair(call.size[0], call.size[1]); })
      .def_prop_ro("transparent", &Call::transparent);
  module.def("run_calls", run_calls, WithoutGil());
  module.def("describe_remap", describe_remap);
  module.def("describe_warp", describe_warp);
  module.def("describe_resize", describe_resize);
  module.def("describe_polar", describe_polar);
  module.def("describe_undistort", describe_undistort);
}

using Frame = std::future<std::string>;

void wait_for(const Frame& frame) {
  while (frame.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout) {
    check_signals(0);
  }
}

StandingWarp warp_by_maps(const Maps& maps, Settings settings, const Context& context) {
  settings.extras.stream = stream_of(context);
  return {maps, settings};
}

void bind_video(nb::module_& module) {
  nb::class_<StandingWarp>(module, "StandingWarp")
      .def(nb::init<const Numbers&, Extent, const Settings&>())
      .def(nb::init<const Camera&, Extent, const Settings&>())
      .def_static("from_maps", warp_by_maps, WithoutGil())
      .def("describe", &StandingWarp::describe, WithoutGil());
  nb::class_<Frame>(module, "Frame").def("wait", wait_for, WithoutGil()).def("check", &Frame::get);
  nb::class_<FrameQueue>(module, "FrameQueue")
      .def(nb::init<>())
      .def("submit", &FrameQueue::submit, WithoutGil());
  module.attr("frames_at_once") = FrameQueue::depth;
}

void sample_spline(const Doubles& coefficients, const Options& options, bool repeats,
                   const Doubles& points, const nb::ndarray<double, nb::c_contig>& values) {
  const std::vector<Index> shape(coefficients.shape_ptr(),
                                 coefficients.shape_ptr() + coefficients.ndim());
  sample_any_rank({coefficients.data(), shape, options.kernel[0], options.boundary[0],
                   options.outside, options.fill.values.at(0), repeats, options.progress},
                  points.data(), static_cast<Index>(values.size()), values.data());
}

}  // namespace

void bind_peers(nb::module_& module) {
  bind_calls(module);
  bind_video(module);
  module.def("sample_any_rank", sample_spline, WithoutGil());
}

}  // namespace texwarp::python
