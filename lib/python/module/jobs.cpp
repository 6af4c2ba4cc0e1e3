// The one-call functions, the Interpolant and the Plan.
#include <texwarp/detail/sampler_value.hpp>

#include "api/scipy_modes.hpp"
#include "module.hpp"

namespace texwarp::python {
namespace {

template <auto Resample>
void on_grid(const ImageView& image, const Transform& chain, const ImageView& output,
             const Options& options, const Context& context) {
  Resample(image, chain, output, in_context(options, context));
}

template <auto Sample>
void at_points(const ImageView& image, const ImageView& table, const ImageView& values,
               const Options& options, const Context& context) {
  Sample(image, points_of(table, false), values, in_context(options, context));
}

Interpolant from_coefficients(const Geometry& grid, const ImageView& values, const Options& options,
                              const Context& context) {
  Coefficients coefficients{values, {}, grid, options.kernel, options.boundary, options.fill};
  for (int a = 0; a < max_rank; ++a) {
    coefficients.halo[a] = (values.size()[a] - grid.size[a]) / 2;
  }
  return Interpolant(coefficients, in_context(options, context));
}

/// `outputs` holds the values, then the gradients if they are wanted, and then the Hessians.
void sample_interpolant(const Interpolant& f, const ImageView& table, bool indices,
                        const std::vector<ImageView>& outputs, const Context& context) {
  const Points points = points_of(table, indices);
  auto* const on = stream_of(context);
  if (outputs.size() == 3) {
    f.hessian(points, outputs[0], outputs[1], outputs[2], on);
  } else if (outputs.size() == 2) {
    f.gradient(points, outputs[0], outputs[1], on);
  } else {
    f.sample(points, outputs.at(0), on);
  }
}

void bind_interpolant(nb::module_& module) {
  nb::class_<Interpolant>(module, "Interpolant")
      .def_static(
          "from_image",
          [](const ImageView& image, const Options& options, const Context& context) {
            return Interpolant(image, in_context(options, context));
          },
          WithoutGil())
      .def_static("from_coefficients", from_coefficients, WithoutGil())
      .def("sample", sample_interpolant, WithoutGil())
      .def(
          "resample",
          [](const Interpolant& f, const Transform& chain, const ImageView& output,
             const Context& context) { f.resample(chain, output, stream_of(context)); },
          WithoutGil())
      .def(
          "update",
          [](Interpolant& f, const ImageView& image, const Context& context) {
            f.update(image, stream_of(context));
          },
          WithoutGil())
      .def("sampler",
           [](const Interpolant& f) {
             const detail::SamplerValue value = without_gil([&] { return detail::sampler_of(f); });
             return std::pair(bytes_of(value.bytes), value.type);
           })
      .def("device", [](const Interpolant& f) { return f.device().name(); })
      .def("path", &Interpolant::path, WithoutGil());
}

/// Keeps the planned views, so that a run needs only the addresses of its arrays.
struct Planned {
  Plan plan;
  ImageView image;
  ImageView output;
};

Planned make_plan(const ImageView& image, const Transform& chain, const ImageView& output,
                  const Options& options, const Context& context) {
  return {Plan(image, chain, output, in_context(options, context)), image, output};
}

void run_plan(const Planned& planned, const std::pair<Address, std::size_t>& workspace,
              Address source, Address target, const Transform& chain, const Context& context) {
  ImageView image = planned.image;
  ImageView output = planned.output;
  image.data = pointer_at<void*>(source);
  output.data = pointer_at<void*>(target);
  planned.plan.run(image, chain, output, stream_of(context),
                   {pointer_at<void*>(workspace.first), workspace.second});
}

template <auto call>
void of_points(const Transform& chain, const ImageView& table, const ImageView& moved,
               const Options& options, const Context& context) {
  call(chain, points_of(table, false), moved, in_context(options, context));
}

template <void (*call)(const Transform&, const ImageView&, const Options&)>
void of_grid(const Transform& chain, const ImageView& output, const Options& options,
             const Context& context) {
  call(chain, with_x_first(output), in_context(options, context));
}

void bind_plan(nb::module_& module) {
  nb::class_<Planned>(module, "Plan")
      .def_static("make", make_plan, WithoutGil())
      .def("run", run_plan, WithoutGil())
      .def("workspace_bytes", [](const Planned& each) { return each.plan.workspace_bytes(); })
      .def("device", [](const Planned& each) { return each.plan.device().name(); })
      .def("path", [](const Planned& each) { return each.plan.path(); });
}

}  // namespace

void bind_jobs(nb::module_& module) {
  bind_interpolant(module);
  bind_plan(module);
  module.def("resample", on_grid<resample>, WithoutGil());
  module.def("resample_repeating", on_grid<detail::compat::resample_repeating>, WithoutGil());
  module.def("sample", at_points<sample>, WithoutGil());
  module.def("sample_repeating", at_points<detail::compat::sample_repeating>, WithoutGil());
  module.def("transform_points", of_points<transform_points>, WithoutGil());
  module.def("inverse_points", of_points<inverse_points>, WithoutGil());
  module.def("displacement_field", of_grid<displacement_field>, WithoutGil());
  module.def("inverse_field", of_grid<inverse_field>, WithoutGil());
  module.def("jacobian_determinant", of_grid<jacobian_determinant>, WithoutGil());
  module.def(
      "prefilter",
      [](const ImageView& image, const ImageView& storage, const Options& options,
         const Context& context) { prefilter(image, storage, in_context(options, context)); },
      WithoutGil());
  module.def("coefficient_shape", [](const ImageView& image, int type, const Options& options) {
    const Size size = coefficient_size(image.size(), static_cast<ElementType>(type), options);
    std::vector<Index> shape;
    for (int a = size.rank() - 1; a >= 0; --a) {
      shape.push_back(size[a]);
    }
    return shape;
  });
}

}  // namespace texwarp::python
