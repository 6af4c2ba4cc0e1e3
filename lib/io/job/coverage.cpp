#include "io/job/coverage.hpp"

#include <algorithm>
#include <cmath>
#include <texwarp/resample.hpp>

#include "io/base/grid.hpp"

namespace texwarp::io {

Geometry thinned(const Geometry& grid, Index side) {
  const Size& size = grid.size;
  const Size fewer = Size::of_rank(
      size.rank(), {std::min(size[0], side), std::min(size[1], side), std::min(size[2], side)});
  return with_size(grid, fewer, Alignment::centre);
}

Buffer inside_mask(const Geometry& input, const Transform& transform, const Geometry& output,
                   int threads) {
  const std::uint8_t one = 1;
  const Geometry whole = thinned(input, 1);
  Buffer mask(output.size.count());
  resample(ImageView(&one, whole.size).with_geometry(whole), transform,
           ImageView(mask.as<std::uint8_t>(), output.size).with_geometry(output),
           {.kernel = Kernel::nearest(),
            .outside = Outside::fill,
            .device = Device::cpu(),
            .threads = threads});
  return mask;
}

bool overlaps(const Geometry& input, const Transform& transform, const Geometry& output,
              int threads) {
  // A coarse grid nearly always finds the overlap. Only a small or thin one needs the full grid.
  constexpr Index few = 15;
  return std::ranges::any_of(std::array{thinned(output, few), output}, [&](const Geometry& grid) {
    const Buffer mask = inside_mask(input, transform, grid, threads);
    return std::any_of(mask.data(), mask.data() + mask.size(),
                       [](std::byte inside) { return inside != std::byte{}; });
  });
}

bool meets_samples(const Geometry& input, const Transform& transform, const Geometry& output,
                   double tolerance) {
  const std::optional<Affine> affine = as_affine(transform);
  if (!affine) {
    return false;
  }
  const Affine to_index =
      index_to_point(output).then(*affine).then(index_to_point(input).inverse());
  return std::ranges::all_of(to_index.matrix(), [&](const std::array<double, 4>& row) {
    double farthest = std::abs(std::remainder(row[max_rank], 1));
    for (int axis = 0; axis < max_rank; ++axis) {
      farthest +=
          std::abs(std::remainder(row[axis], 1)) * static_cast<double>(output.size[axis] - 1);
    }
    return farthest <= tolerance;
  });
}

}  // namespace texwarp::io
