#include "cuda/positions/placed.hpp"

#include "cuda/runtime/transfers.hpp"

namespace texwarp::detail::cuda {
namespace {

Index elements_between(const Array& first, const Array& other) {
  const auto address = [](const Array& array) {
    return static_cast<Index>(reinterpret_cast<std::uintptr_t>(array.data));
  };
  return (address(other) - address(first)) / static_cast<Index>(size_of(first.type));
}

}  // namespace

const MapStep* place_steps(const Request& request, const Queue& queue) {
  return request.steps.empty() ? nullptr
                               : upload_list(std::ssize(request.steps), queue,
                                             [&](Index i) { return request.steps[i]; });
}

Items place_items(const Request& request, const Queue& queue) {
  if (request.items.empty()) {
    return {};
  }
  const ItemEntry* list = upload_list(request.size(), queue, [&](Index i) {
    const Item& item = request.items[i];
    return ItemEntry{elements_between(request.image(), item.image),
                     elements_between(request.output, item.output), item.first_step,
                     item.step_count, item.affine};
  });
  const int step = request.one_image ? 0 : 1;
  return {.list = list,
          .image_step = step,
          .texel_step = step,
          .own_transforms = !request.one_transform};
}

}  // namespace texwarp::detail::cuda
