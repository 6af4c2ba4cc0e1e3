#pragma once

#include <texwarp/resample.hpp>
#include <vector>

namespace texwarp::cli::ants {

/// The points of `count` samples of a grid from number `first` on, counted with x fastest.
inline std::vector<Vector> grid_points(const Geometry& grid, Index first, Index count) {
  std::vector<Vector> points;
  points.reserve(count);
  for (Index sample = first; sample < first + count; ++sample) {
    const Index row = sample / grid.size[0];
    const Index slice = row / grid.size[1];
    points.push_back(
        grid.point_at({static_cast<double>(sample % grid.size[0]),
                       static_cast<double>(row % grid.size[1]), static_cast<double>(slice)}));
  }
  return points;
}

/// Where the transform takes the first `rank` coordinates of each point.
inline std::vector<Vector> moved_by(const Transform& transform, const std::vector<Vector>& points,
                                    int rank, const Options& options) {
  Points batch(points);
  batch.rank = rank;
  std::vector<Vector> moved(points.size());
  const ImageView view(moved.front().data(), Size{rank, points.size()});
  transform_points(transform, batch, view.with_strides({1, max_rank}), options);
  return moved;
}

}  // namespace texwarp::cli::ants
