// Where each output comes from: chains of transforms, between the geometries of two grids.
#pragma once

#include <functional>
#include <optional>
#include <texwarp/transform.hpp>
#include <vector>

#include "reference/elements.hpp"
#include "reference/space.hpp"

namespace texwarp::reference {

/// Applies each step in turn, multiplying nothing out. It copies the fields, from host memory.
class Chain {
 public:
  Chain(const Transform& transform, int rank);

  /// Not finite where the chain gives no point.
  Vector operator()(Vector point) const;
  [[nodiscard]] bool is_affine() const { return affine_; }

 private:
  std::vector<std::function<Vector(const Vector&)>> steps_;
  bool affine_ = true;
};

/// From a cell of the output to a continuous index of the input.
class GridMapping {
 public:
  GridMapping(const Geometry& input, const Transform& transform, const Geometry& output)
      : input_(input), chain_(transform, input.size.rank()), output_(output) {}

  Vector operator()(const Cell& cell) const {
    return input_.index_at(chain_(output_.point_at(centre_of(cell))));
  }
  /// The derivative of the input's indices (rows) by the output's, if it is constant.
  [[nodiscard]] std::optional<Linear> index_matrix() const;

 private:
  Space input_;
  Chain chain_;
  Space output_;
};

}  // namespace texwarp::reference
