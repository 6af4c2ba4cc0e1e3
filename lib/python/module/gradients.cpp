// The adjoint, and what PyTorch's operators need.
#include "api/gradients.hpp"

#include "module.hpp"

namespace texwarp::python {
namespace {

using detail::KernelVariant;

void make_variant(KernelVariant* variant, const std::vector<int>& orders, bool cuts) {
  new (variant) KernelVariant{x_first(orders), cuts};
}

template <auto Job>
void with_variant(const ImageView& from, const Transform& chain, const ImageView& to,
                  const Options& options, const KernelVariant& variant, const Context& context) {
  Job(from, chain, to, in_context(options, context), variant);
}

/// The channels of `gradients`, and `scale`, are in NumPy's order.
void position_gradients(const ImageView& image, const Transform& chain, const ImageView& values,
                        const ImageView& gradients, const std::vector<double>& scale,
                        bool flat_ends, const Options& options, const KernelVariant& variant,
                        const Context& context) {
  detail::position_gradients(image, chain, values,
                             {with_x_first(gradients), x_first(scale), flat_ends},
                             in_context(options, context), variant);
}

}  // namespace

void bind_gradients(nb::module_& module) {
  nb::class_<KernelVariant>(module, "KernelVariant").def("__init__", make_variant);
  module.def("resample_variant", with_variant<detail::resample_variant>, WithoutGil());
  module.def("adjoint", with_variant<detail::adjoint_of_variant>, WithoutGil());
  module.def("position_gradients", position_gradients, WithoutGil());
  module.def(
      "adjoint_at_points",
      [](const ImageView& values, const ImageView& table, const ImageView& image,
         const Options& options, const Context& context) {
        adjoint(values, points_of(table, false), image, in_context(options, context));
      },
      WithoutGil());
}

}  // namespace texwarp::python
