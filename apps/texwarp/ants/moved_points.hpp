#pragma once

#include <texwarp/resample.hpp>
#include <vector>

namespace texwarp::cli::ants {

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
