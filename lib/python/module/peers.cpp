// The conventions of OpenCV and SciPy, from lib/compat.
#include <texwarp/detail/cv_video.hpp>
#include <texwarp/detail/scipy_modes.hpp>

#include "module.hpp"

namespace texwarp::python {
namespace {

using namespace detail::compat;
using Pair = std::array<Index, 2>;
using Point = std::array<double, 2>;

Numbers numbers_of(const Rows& rows) {
  Numbers numbers{static_cast<int>(rows.size()),
                  rows.empty() ? 0 : static_cast<int>(rows[0].size())};
  for (const std::vector<double>& row : rows) {
    numbers.values.insert(numbers.values.end(), row.begin(), row.end());
  }
  return numbers;
}

Extent extent_of(const Pair& size) { return {size[0], size[1]}; }

/// Precision, device, threads and antialias come from `options`.
void make_sampling(Settings* sampling, int flags, int border, const std::array<double, 4>& value,
                   const std::optional<std::string>& kernel, const Options& options) {
  new (sampling) Settings{flags,
                          border,
                          value,
                          {kernel ? std::optional(Kernel::named(*kernel)) : std::nullopt,
                           options.antialias, options.precision, options.device, options.threads}};
}

void make_camera(Camera* camera, const Rows& matrix, const Rows& distortion, bool fisheye,
                 const Rows& rotation, const Rows& new_matrix) {
  new (camera) Camera{numbers_of(matrix), numbers_of(distortion),
                      fisheye ? opencv::LensModel::fisheye : opencv::LensModel::pinhole,
                      numbers_of(rotation), numbers_of(new_matrix)};
}

void run_plans(std::vector<Call> plans, const std::vector<ImageView>& outputs, Address stream) {
  for (Call& plan : plans) {
    plan.options.stream = pointer_at<Stream>(stream);
  }
  run(plans, outputs);
}

void bind_plans(nb::module_& module) {
  nb::class_<Settings>(module, "Sampling").def("__init__", make_sampling);
  nb::class_<Camera>(module, "Camera").def("__init__", make_camera);
  nb::enum_<MatrixShape>(module, "MatrixShape")
      .value("affine", MatrixShape::affine)
      .value("perspective", MatrixShape::perspective)
      .value("either", MatrixShape::either);
  nb::class_<Call>(module, "Plan")
      .def_prop_ro("size", [](const Call& plan) { return Pair{plan.size[0], plan.size[1]}; })
      .def_prop_ro("transparent", &Call::transparent);
  module.def("run_plans", run_plans, WithoutGil());
  module.def("plan_remap", [](const ImageView& image, const std::vector<ImageView>& maps,
                              const Settings& sampling) {
    return describe_remap(image, {maps.at(0), maps.size() > 1 ? maps[1] : ImageView{}}, sampling);
  });
  module.def("plan_warp", [](const ImageView& image, const Rows& matrix, MatrixShape shape,
                             const Pair& size, const Settings& sampling) {
    return describe_warp(image, numbers_of(matrix), shape, extent_of(size), sampling);
  });
  module.def("plan_resize", [](const ImageView& image, const Pair& size, const Point& factors,
                               const Settings& sampling) {
    return describe_resize(image, extent_of(size), factors, sampling);
  });
  module.def("plan_polar", [](const ImageView& image, const Pair& size, const Point& centre,
                              double radius, const Settings& sampling) {
    return describe_polar(image, extent_of(size), centre, radius, sampling);
  });
  module.def("plan_undistort",
             [](const ImageView& image, const Camera& camera, const Settings& sampling) {
               return describe_undistort(image, camera, {}, sampling);
             });
}

void bind_video(nb::module_& module) {
  nb::class_<StandingWarp>(module, "StandingWarp")
      .def_static("from_matrix",
                  [](const Rows& matrix, const Pair& size, const Settings& sampling) {
                    return StandingWarp(numbers_of(matrix), extent_of(size), sampling);
                  })
      .def_static(
          "from_maps",
          [](const std::vector<ImageView>& maps, Settings sampling, Address stream) {
            sampling.extras.stream = pointer_at<Stream>(stream);
            return StandingWarp({maps.at(0), maps.size() > 1 ? maps[1] : ImageView{}}, sampling);
          },
          WithoutGil())
      .def_static("from_camera",
                  [](const Camera& camera, const Pair& size, const Settings& sampling) {
                    return StandingWarp(camera, extent_of(size), sampling);
                  })
      .def(
          "plan",
          [](const StandingWarp& warp, const ImageView& image, const Rows& matrix) {
            return warp.describe(image, numbers_of(matrix));
          },
          WithoutGil());

  using Frame = std::future<std::string>;
  nb::class_<Frame>(module, "Frame").def("wait", &Frame::get, WithoutGil());
  nb::class_<FrameQueue>(module, "FrameQueue")
      .def(nb::init<>())
      .def("submit", &FrameQueue::submit, WithoutGil());
  module.attr("frames_at_once") = FrameQueue::depth;
}

void sample_spline(Address coefficients, const std::vector<Index>& shape, const Options& options,
                   bool repeats, Address points, Index count, Address values) {
  sample_any_rank({pointer_at<const double*>(coefficients), shape, options.kernel[0],
                   options.boundary[0], options.outside, options.fill.values.at(0), repeats},
                  pointer_at<const double*>(points), count, pointer_at<double*>(values));
}

}  // namespace

void bind_peers(nb::module_& module) {
  bind_plans(module);
  bind_video(module);
  module.def("sample_any_rank", sample_spline, WithoutGil());
}

}  // namespace texwarp::python
