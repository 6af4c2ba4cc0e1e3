// The two pyramids that antialias on a GPU: levels of coefficients, and a mipmapped texture.
#pragma once

#include <texwarp/device/mip_texels.hpp>

#include "cuda/paths.hpp"

namespace texwarp::detail::cuda {

/// Takes scratch memory for each level of the request's pyramid.
std::vector<Array> take_levels(const Request& request, const Queue& queue);

Level* take_list(std::span<const Array> arrays, const Queue& queue);

/// Fills `arrays` with coarser levels of the sampling's coefficients, and uploads the list of all
/// levels to `listed`. If `arrays` is empty, the list ends with a level without texels, which marks
/// the wide footprints that are left to the texture unit.
template <class T>
Probing<T> make_levels(const Sampling<T>& sampling, const Request& request,
                       std::span<const Array> arrays, Level* listed, const Queue& queue);

/// The reason why the texture unit cannot antialias the request's images; empty if it can.
std::string why_no_mips(const Request& request, const Gpu& gpu);

struct Mips {
  /// Null in a rehearsal.
  const Texture* texture;
  MipTexels texels;
};

/// The texture belongs to the queue's scratch block. Throws if `why_no_mips` gives a reason.
Mips take_mips(const Request& request, const Queue& queue);
void load_mips(const Mips& mips, const Request& request, const Items& items, const Queue& queue);

}  // namespace texwarp::detail::cuda
