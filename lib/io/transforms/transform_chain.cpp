#include "io/transforms/transform_chain.hpp"

#include <itkPlatformMultiThreader.h>

#include <algorithm>
#include <texwarp/resample.hpp>

#include "io/base/grid.hpp"
#include "io/base/memory.hpp"

namespace texwarp::io {

TransformStep point_by_point(std::function<Vector(const Vector&)> move) {
  return {.function = [move = std::move(move)](std::vector<Vector>& points) {
    const auto move_point = [&](itk::SizeValueType i) { points[i] = move(points[i]); };
    // Unlike ITK's pool, this leaves no threads behind.
    itk::PlatformMultiThreader::New()->ParallelizeArray(0, points.size(), move_point, nullptr);
  }};
}

void TransformChain::append(const fs::path& path, const TransformStep& step) {
  if (!step.function) {
    transform_.append(step.transform);
    borrowed_.push_back(step.storage);
    return;
  }
  const Size& size = grid_.size;
  expect_memory(sizeof(Vector) * static_cast<double>(size.count()),
                text(path.string(), ": this kind of transform, on a grid of ", to_text(size), ","));
  const auto points = std::make_shared<std::vector<Vector>>(size.count());
  // 6 MB of points.
  constexpr Index points_per_call = Index{1} << 18U;
  for (Index first = 0; first < size.count(); first += points_per_call) {
    const Index count = std::min(points_per_call, size.count() - first);
    std::vector<Vector> some = moved_by(transform_, grid_points(grid_, first, count), size.rank(),
                                        {.device = Device::cpu()});
    step.function(some);
    std::ranges::copy(some, points->begin() + first);
  }
  borrowed_.push_back(points);
  transform_ = CoordinateMap{
      ImageView(points->front().data(), size, size.rank())
          .with_geometry(grid_)
          .with_strides({max_rank, max_rank * size[0], max_rank * size[0] * size[1]})};
}

std::optional<Affine> as_one_affine(const std::vector<TransformStep>& steps) {
  Transform whole;
  for (const TransformStep& step : steps) {
    if (step.function) {
      return std::nullopt;
    }
    whole.append(step.transform);
  }
  return as_affine(whole);
}

TransformStep inverse_of(const fs::path& path, const std::vector<TransformStep>& steps) {
  const std::optional<Affine> affine = as_one_affine(steps);
  if (!affine) {
    throw no_inverse(path);
  }
  return {affine->inverse()};
}

FileError no_inverse(const fs::path& path) {
  return FileError(path, "only a linear transform can be inverted; for a warp, give the ",
                   "InverseWarp or InverseComposite file of its registration");
}

}  // namespace texwarp::io
