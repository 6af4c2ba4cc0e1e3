// Turns vectors, tensors and diffusion gradients along with the image that holds them.
#pragma once

#include <functional>

#include "io/image/image_file.hpp"

namespace texwarp::io {

/// For each point of the output, the matrix that takes a direction of the input to the output.
using LocalMaps = std::function<std::vector<Square>(
    const Transform& transform, const Geometry& grid, const std::vector<Vector>& points)>;

/// The `LocalMaps` of any transform. Unless that is affine, they come from central differences over
/// one sample of `grid`.
std::vector<Square> inverse_jacobians(const Transform& transform, const Geometry& grid,
                                      const std::vector<Vector>& points);

/// Whether it changes any direction: it is not affine, or holds a rotation, a shear or a mirror.
bool turns_directions(const Transform& transform);

/// Whether its channels are a vector or a tensor in space.
bool is_directed(const ImageHeader& header);

struct Turning {
  /// `vector` or `tensor`.
  Content content = Content::vector;
  /// The matrices from components to LPS, for the input and for the output.
  Square from{};
  Square to{};
  /// As in `ImageHeader`.
  bool masked = false;
  LocalMaps maps = inverse_jacobians;
};

/// Turns vectors or tensors in place; `values` are dense float64 on the output's grid. A vector
/// keeps its length. A tensor keeps its eigenvalues, and its principal direction follows the
/// transform.
void turn(const ImageView& values, const Turning& turning, const Transform& transform, int threads);

/// Wraps a reader so that its vectors or tensors have the basis `to`, a matrix from components to
/// LPS. A reader of any other image is returned unchanged.
std::unique_ptr<ImageReader> with_basis(std::unique_ptr<ImageReader> reader, const Square& to,
                                        int threads);

/// How the transform turns the input's directions, on average over `grid`.
Square mean_rotation(const Transform& transform, const Geometry& grid);

}  // namespace texwarp::io
