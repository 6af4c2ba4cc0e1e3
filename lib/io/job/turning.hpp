// Turns vectors, tensors and diffusion gradients along with the image that holds them.
#pragma once

#include <functional>

#include "io/image/image_file.hpp"

namespace texwarp::io {

/// For each point of the output, the matrix that takes a direction of the input to the output.
using LocalMaps = std::function<std::vector<Square>(
    const Transform& transform, const Geometry& grid, const std::vector<Vector>& points)>;

/// The `LocalMaps` of any transform, by central differences over a sample of `grid`.
std::vector<Square> inverse_jacobians(const Transform& transform, const Geometry& grid,
                                      const std::vector<Vector>& points);

/// Whether it changes any direction: it is not affine, or holds a rotation, a shear or a mirror.
bool turns_directions(const Transform& transform);

/// Whether its channels are a vector or a tensor in space.
bool is_directed(const ImageHeader& header);

/// The matrix from components to LPS, for an image on that grid.
Square to_lps(const Basis& basis, const Geometry& grid);

struct Turning {
  /// `vector` or `tensor`.
  Content content = Content::vector;
  /// From components to LPS, as they are and as they are to be.
  Square from{};
  Square to{};
  /// As in `ImageHeader`.
  bool masked = false;
  LocalMaps maps = inverse_jacobians;
};

/// `values` are dense float64 on the output's grid. A vector keeps its length. A tensor keeps its
/// eigenvalues, and its principal direction goes where the transform takes it.
void turn(const ImageView& values, const Turning& turning, const Transform& transform, int threads);

/// The same vectors or tensors, as components that `to` takes to LPS; any other image as it is.
std::unique_ptr<ImageReader> with_basis(std::unique_ptr<ImageReader> reader, const Square& to,
                                        int threads);

/// Turned by the transform's mean rotation over `grid`.
Vector turned(const Vector& direction, const Transform& transform, const Geometry& grid);

}  // namespace texwarp::io
