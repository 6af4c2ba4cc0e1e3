// The adjoint, and the gradients at positions.
#include "api/gradients.hpp"

#include "core/guarded.hpp"
#include "plan/arguments.hpp"
#include "plan/engine.hpp"

namespace texwarp {
namespace detail {
namespace {

void check_linear(const Spec& spec) {
  if (spec.clip || spec.argmax) {
    refuse(spec.clip ? "clip" : "argmax", " is not linear, so it has no adjoint and no gradient");
  }
  if (spec.method == Method::label || spec.method == Method::multi_label) {
    refuse("kernel ", kernel_names(spec), " is not linear, so it has no adjoint and no gradient");
  }
  if (spec.precision == Precision::hardware) {
    refuse("precision hardware rounds its weights, so it has no exact adjoint and no gradient");
  }
}

/// The signal for an adjoint or a derivative. Throws unless the job is linear in the image.
Signal linear_signal(const ImageView& image, ElementType result, const Options& options,
                     const KernelVariant& variant) {
  Signal signal = signal_of(image, result, options, {.cuts = variant.cuts});
  Spec& spec = signal.spec;
  check_linear(spec);
  spec.method = spec.method == Method::nearest ? Method::spline : spec.method;
  spec.precision = Precision::exact;
  spec.rounding = Rounding::nearest;
  spec.derivative = {{variant.orders[0], variant.orders[1], variant.orders[2]}};
  return signal;
}

void check_differentiable(const Spec& spec) {
  if (spec.method != Method::spline || spec.may_low_pass()) {
    refuse(spec.may_low_pass() ? "antialias" : "kernel " + kernel_names(spec),
           " has no derivatives");
  }
}

void check_image_of_adjoint(const ImageView& image) {
  first_output(image, "image");
  if (image.type != ElementType::float32 && image.type != ElementType::float64) {
    reject("image is ", name(image.type), "; an adjoint must be float32 or float64");
  }
}

/// Sets the image to 0, which is the adjoint of an empty set of values.
void clear(const ImageView& image, Options options) {
  options.kernel = Kernel::nearest();
  options.outside = Outside::fill;
  options.fill = 0;
  options.antialias = false;
  const ImageView to = image.with_geometry({image.size()});
  // Every output lies outside this one sample, so it is never read.
  const ImageView unread =
      ImageView(to.data, to.type, Size::of_rank(to.rank(), {1, 1, 1}), to.channels)
          .with_strides({}, 0);
  resample(unread, Affine::translation({2, 2, 2}), to, options);
}

void run_adjoint(const Request& request, const ImageView& image, const Options& options) {
  if (request.output.elements() == 0) {
    clear(image, options);
    return;
  }
  std::vector<Array> images(request.images());
  for (Index i = 0; i < request.images(); ++i) {
    images[i] = request.item(i).image;
  }
  const ArraySet written(images);
  for_each_array(request, [&](const Array& array, Access access) {
    if (access == Access::read && written.overlaps(array)) {
      reject("the image of an adjoint overlaps its values, points or fields in memory");
    }
  });
  execute(request, {options});
}

}  // namespace

void resample_variant(const ImageView& image, const Transform& transform, const ImageView& output,
                      const Options& options, const KernelVariant& variant) {
  guarded([&] {
    const auto make = [&](ElementType result) {
      if (variant.orders == KernelVariant{}.orders) {
        return grid_request(signal_of(image, result, options, {.cuts = variant.cuts}), transform,
                            output);
      }
      const Signal signal = linear_signal(image, result, options, variant);
      check_differentiable(signal.spec);
      return grid_request(signal, transform, output, Purpose::derivative);
    };
    execute(precise_enough(output.type, make), {options});
  });
}

void adjoint_of_variant(const ImageView& values, const Transform& transform, const ImageView& image,
                        const Options& options, const KernelVariant& variant) {
  guarded([&] {
    check_image_of_adjoint(image);
    const auto make = [&](ElementType result) {
      return grid_request(linear_signal(image, result, options, variant), transform, values,
                          Purpose::adjoint);
    };
    run_adjoint(precise_enough(values.type, make), image, options);
  });
}

void position_gradients(const ImageView& image, const Transform& transform, const ImageView& values,
                        const GradientOutput& gradients, const Options& options,
                        const KernelVariant& variant) {
  guarded([&] {
    const Signal signal = linear_signal(image, gradients.view.type, options, variant);
    check_differentiable(signal.spec);
    const ImageView& view = gradients.view;
    if (view.size() != values.size() || view.items != values.items ||
        view.channels != image.rank()) {
      reject(
          "gradients must have the size and the items of the values, and a channel for each axis");
    }
    Request request = grid_request(signal, transform, values, Purpose::position_gradients);
    const Vector& scale = gradients.scale;
    request.gradients = {first_output(view, "gradients"),
                         view.item_stride,
                         {{scale[0], scale[1], scale[2]}},
                         gradients.flat_ends};
    if (request.gradients.array.residence.on_gpu != request.image().residence.on_gpu &&
        request.output.elements() > 0) {
      reject("gradients must be on the image's device");
    }
    execute(request, {options});
  });
}

}  // namespace detail

void adjoint(const ImageView& values, const Transform& transform, const ImageView& image,
             const Options& options) {
  detail::adjoint_of_variant(values, transform, image, options, {});
}

void adjoint(const ImageView& values, const Points& points, const ImageView& image,
             const Options& options) {
  detail::guarded([&] {
    detail::check_image_of_adjoint(image);
    const detail::Signal signal = detail::linear_signal(image, values.type, options, {});
    detail::run_adjoint(detail::point_request(signal, points, {values}, detail::Purpose::adjoint),
                        image, options);
  });
}

}  // namespace texwarp
