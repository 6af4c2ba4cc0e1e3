#include "io/transforms/transform_chain.hpp"

#include <algorithm>
#include <ranges>
#include <texwarp/fields.hpp>
#include <texwarp/resample.hpp>

#include "io/base/grid.hpp"
#include "io/base/memory.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::io {

TransformStep point_by_point(std::function<Vector(const Vector&)> move) {
  return {.function = [move = std::move(move)](std::vector<Vector>& points) {
    constexpr Index together = 1024;
    const Index count = std::ssize(points);
    detail::parallel_for((count + together - 1) / together, 0, [&](Index task, int /*worker*/) {
      for (Index i = task * together; i < std::min(count, (task + 1) * together); ++i) {
        points[i] = move(points[i]);
      }
    });
  }};
}

void move_points(const TransformSteps& steps, std::vector<Vector>& points, int rank,
                 const Options& hardware) {
  for (const TransformStep& step : steps) {
    if (step.function) {
      step.function(points);
    } else {
      points = moved_by(step.transform, points, rank, hardware,
                        step.inverted ? inverse_points : transform_points);
    }
  }
}

void TransformChain::append(const TransformStep& step) {
  if (step.is_plain()) {
    transform_.append(step.transform);
    borrowed_.push_back(step.storage);
    return;
  }
  const Size& size = grid_.size;
  expect_memory(sizeof(Vector) * static_cast<double>(size.count()),
                text("this kind of transform, on a grid of ", to_text(size), ","));
  const auto points = std::make_shared<std::vector<Vector>>(size.count());
  for (Index first = 0; first < size.count(); first += points_per_call) {
    const Index count = std::min(points_per_call, size.count() - first);
    std::vector<Vector> some = grid_points(grid_, first, count);
    move_points({{transform_}, step}, some, size.rank(), hardware_);
    std::ranges::copy(some, points->begin() + first);
  }
  borrowed_.push_back(points);
  transform_ = CoordinateMap{
      ImageView(points->front().data(), size, size.rank())
          .with_geometry(grid_)
          .with_strides({max_rank, max_rank * size[0], max_rank * size[0] * size[1]})};
}

std::optional<Transform> as_one_transform(const TransformSteps& steps) {
  Transform whole;
  for (const TransformStep& step : steps) {
    if (!step.is_plain()) {
      return std::nullopt;
    }
    whole.append(step.transform);
  }
  return whole;
}

std::optional<Affine> as_one_affine(const TransformSteps& steps) {
  const std::optional<Transform> whole = as_one_transform(steps);
  return whole ? as_affine(*whole) : std::nullopt;
}

TransformSteps inverse_of(const TransformSteps& steps) {
  TransformSteps inverse;
  for (TransformStep step : std::views::reverse(steps)) {
    if (step.function) {
      throw Flaw("this kind of transform cannot be inverted as it is; write it as a field with ",
                 "`texwarp transform -o`, and invert that");
    }
    if (const std::optional<Affine> affine = as_affine(step.transform)) {
      step.transform = affine->inverse();
    } else {
      step.inverted = !step.inverted;
    }
    inverse.push_back(std::move(step));
  }
  return inverse;
}

}  // namespace texwarp::io
