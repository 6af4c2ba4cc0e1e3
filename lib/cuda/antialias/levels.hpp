// The two pyramids that antialias on a GPU: levels of coefficients, and a mipmapped texture.
#pragma once

#include <texwarp/device/mip_texels.hpp>

#include "cuda/paths.hpp"

namespace texwarp::detail::cuda {

/// For the request's pyramid, from the scratch.
std::vector<Array> take_levels(const Request& request, const Queue& queue);

Level* take_list(std::span<const Array> arrays, const Queue& queue);

/// Fills `arrays` from the sampling's coefficients, and lists all levels in `listed`. With no
/// arrays, a level without texels stands for the footprints that are left to the texture unit.
template <class T>
Probing<T> make_levels(const Sampling<T>& sampling, const Request& request,
                       std::span<const Array> arrays, Level* listed, const Queue& queue);

/// Empty if the texture unit can antialias the request's images.
std::string why_no_mips(const Request& request, const Gpu& gpu);

struct Mips {
  /// Null in a rehearsal.
  const Texture* texture;
  MipTexels texels;
};

/// From the scratch's block.
Mips take_mips(const Request& request, const Queue& queue);
void load_mips(const Mips& mips, const Request& request, const Items& items, const Queue& queue);

}  // namespace texwarp::detail::cuda
