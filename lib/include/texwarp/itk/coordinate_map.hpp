// Any ITK transform, evaluated by ITK at each point of a grid.
#pragma once

#include <itkMultiThreaderBase.h>
#include <itkProcessObject.h>
#include <itkTransform.h>

#include <texwarp/transform.hpp>
#include <vector>

namespace texwarp::detail::itk_bridge {

/// Evaluates `transform` at each point of `grid`, on the threads of `filter`. The result is a view
/// of `storage`. Exceptions from the transform reach the caller.
template <class Real, unsigned Rank>
CoordinateMap evaluate_on_grid(const itk::Transform<Real, Rank, Rank>& transform,
                               const Geometry& grid, std::vector<double>& storage,
                               itk::ProcessObject& filter) {
  storage.resize(static_cast<std::size_t>(grid.size.count()) * Rank);
  const Index width = grid.size[0];
  const auto evaluate_row = [&](itk::SizeValueType number) {
    const auto row = static_cast<Index>(number);
    const std::array<Index, max_rank> first{0, row % grid.size[1], row / grid.size[1]};
    double* moved = storage.data() + row * width * Rank;
    for (std::array<Index, max_rank> index = first; index[0] < width; ++index[0]) {
      itk::Point<Real, Rank> point;
      for (unsigned i = 0; i < Rank; ++i) {
        double sum = grid.origin[i];
        for (unsigned axis = 0; axis < Rank; ++axis) {
          sum += grid.direction[i][axis] * grid.spacing[axis] * static_cast<double>(index[axis]);
        }
        point[i] = static_cast<Real>(sum);
      }
      point = transform.TransformPoint(point);
      for (unsigned i = 0; i < Rank; ++i) {
        *moved++ = point[i];
      }
    }
  };
  itk::MultiThreaderBase& threader = *filter.GetMultiThreader();
  threader.SetNumberOfWorkUnits(filter.GetNumberOfWorkUnits());
  threader.ParallelizeArray(0, grid.size[1] * grid.size[2], evaluate_row, nullptr);
  return {ImageView(storage, grid.size, Rank).with_geometry(grid)};
}

}  // namespace texwarp::detail::itk_bridge
