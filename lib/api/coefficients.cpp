// The prefilter on its own.
#include <texwarp/coefficients.hpp>

#include "core/guarded.hpp"
#include "plan/engine.hpp"

namespace texwarp {
namespace {

using detail::reject;

Index halo_of(int axis, ElementType type, const Options& options) {
  const bool periodic = detail::is_periodic(detail::in_effect(options.boundary[axis]));
  return periodic || !options.prefilter ? 0 : detail::poles_of(options.kernel[axis], type).horizon;
}

}  // namespace

Size coefficient_size(const Size& size, ElementType type, const Options& options) {
  if (type != ElementType::float32 && type != ElementType::float64) {
    reject("coefficients are float32 or float64, not ", name(type));
  }
  if (size.count() == 0) {
    reject("image has size ", size, ", so it is empty");
  }
  std::array<Index, max_rank> lengths{};
  for (int a = 0; a < size.rank(); ++a) {
    lengths[a] = size[a] + 2 * halo_of(a, type, options);
  }
  return Size::of_rank(size.rank(), lengths);
}

Coefficients prefilter(const ImageView& image, const ImageView& storage, const Options& options) {
  return detail::guarded([&] {
    detail::Request request{.purpose = detail::Purpose::prefilter,
                            .source = {detail::input_array(image, "image"), {}},
                            .output = detail::output_array(storage, "storage")};
    const Size whole = coefficient_size(image.size(), storage.type, options);
    if (storage.size() != whole && storage.size() != image.size()) {
      reject("storage has size ", storage.size(), " but must have size ", whole,
             ", or without a halo ", image.size());
    }
    if (storage.channels != image.channels) {
      reject("storage has ", storage.channels, " channel(s) but the image has ", image.channels);
    }
    const Options relevant{.kernel = options.kernel,
                           .boundary = options.boundary,
                           .fill = options.fill,
                           .device = options.device,
                           .prefilter = options.prefilter,
                           .threads = options.threads,
                           .stream = options.stream,
                           .memory_budget = options.memory_budget,
                           .progress = options.progress,
                           .allocator = options.allocator};
    detail::Spec& spec = request.spec;
    spec =
        detail::make_spec({image.size(), image.channels, image.type, {}}, storage.type, relevant);
    if (spec.method != detail::Method::spline && spec.method != detail::Method::nearest) {
      detail::refuse("kernel ", detail::kernel_names(spec), " has no coefficients");
    }
    Coefficients result{storage,          {},          image.geometry, options.kernel,
                        options.boundary, options.fill};
    for (int a = 0; a < max_rank; ++a) {
      result.halo[a] = (storage.size()[a] - image.size()[a]) / 2;
      spec.domain.axis[a].first = -result.halo[a];
      spec.domain.axis[a].count = storage.size()[a];
    }
    request.overwrites_image = overlap(request.image(), request.output);
    detail::execute(request, {relevant});
    return result;
  });
}

}  // namespace texwarp
