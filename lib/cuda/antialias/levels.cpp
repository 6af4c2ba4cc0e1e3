#include "cuda/antialias/levels.hpp"

#include <algorithm>

#include "cuda/runtime/transfers.hpp"

namespace texwarp::detail::cuda {

std::vector<Array> take_levels(const Request& request, const Queue& queue) {
  std::vector<Array> arrays;
  arrays.reserve(request.pyramid.size());
  for (const PyramidLevel& level : request.pyramid) {
    arrays.push_back(queue.scratch->take(level.shape(request.spec, request.images())));
  }
  return arrays;
}

Level* take_list(std::span<const Array> arrays, const Queue& queue) {
  return queue.scratch->take<Level>(std::max<std::size_t>(arrays.size(), 1) + 1);
}

template <class T>
Probing<T> make_levels(const Sampling<T>& sampling, const Request& request,
                       std::span<const Array> arrays, Level* listed, const Queue& queue) {
  std::vector<Level> levels{own_level(sampling.task.domain.axis, sampling.texels.linear)};
  Sampling<T> finer = sampling;
  for (std::size_t l = 0; l < arrays.size(); ++l) {
    filter_into(arrays[l], finer, request.spec, request.pyramid[l].passes, request.images(), queue);
    finer.texels = {LinearTexels::of(arrays[l])};
    levels.push_back(request.pyramid[l].level);
    levels.back().texels = finer.texels.linear;
  }
  if (arrays.empty()) {
    levels.push_back({.variance = MipTexels::wide_variance});
  }
  if (queue.is_rehearsal()) {
    return {};
  }
  upload_directly(listed, levels.data(), levels.size() * sizeof(Level), queue);
  return probing_of<T>(request.spec, listed, levels.size());
}

template Probing<float> make_levels(const Sampling<float>&, const Request&, std::span<const Array>,
                                    Level*, const Queue&);
template Probing<double> make_levels(const Sampling<double>&, const Request&,
                                     std::span<const Array>, Level*, const Queue&);

}  // namespace texwarp::detail::cuda
