// How an output grid falls on the samples of an input. Transforms lead from points of the output to
// the space of `input`.
#pragma once

#include <texwarp/transform.hpp>

#include "io/base/elements.hpp"

namespace texwarp::io {

/// A byte for each sample of `output`: 1 if it lies within the input's outer faces, else 0.
Buffer inside_mask(const Geometry& input, const Transform& transform, const Geometry& output,
                   int threads);

bool overlaps(const Geometry& input, const Transform& transform, const Geometry& output,
              int threads);

/// Whether every point of `output` lands within `tolerance` samples of a whole index of `input`.
/// False for any transform that is not affine.
bool meets_samples(const Geometry& input, const Transform& transform, const Geometry& output,
                   double tolerance);

/// A grid with the field of view of `grid`, and at most `side` samples on each axis.
Geometry thinned(const Geometry& grid, Index side);

}  // namespace texwarp::io
