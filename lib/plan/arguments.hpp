// Checks the arguments of a call, and turns them into a request.
#pragma once

#include <texwarp/points.hpp>

#include "plan/batch.hpp"

namespace texwarp::detail {

/// Behaviour of other libraries that `Options` cannot express.
struct Conventions {
  /// Overrides the range of coordinates, on each axis, that the outside rule treats as inside.
  std::optional<Triple<Interval>> inside;
  /// With the linear kernel, on an axis-aligned grid: each output is the mean of the input over
  /// the part of its own cell that is in the image, the samples taken as flat squares.
  bool area = false;
  /// With `Outside::nearest`, a position that is not finite gives a sample too, not the fill value.
  bool always_a_sample = false;
  /// An index outside [0, n - 1] first moves into it by a multiple of n - 1. Not with antialias.
  bool repeats = false;
  /// For the edge of OpenCV's transparent border. If above 0, only positions within this distance
  /// of the ends of `inside` are written, and a tap outside the image reads the output. It needs a
  /// 2-D image, `linear` or `keys`, and an output of the image's type.
  double rim_width = 0;
  /// With `antialias` on an axis-aligned grid: the kernel is cut off at the image's edges, and its
  /// remaining weights are scaled to sum to 1, as in Pillow and PyTorch.
  bool cuts = false;
};

/// What is sampled: an image, a batch of images, or the stored coefficients of an Interpolant.
struct Signal {
  Spec spec;
  /// From points to the image's indices.
  AffineMap to_index;
  Array image{};
  Index items = 1;
  Index item_stride = 0;
  Store* store = nullptr;
};

/// If `result` is float64, the job is computed in double whatever the image's type.
Signal signal_of(const ImageView& image, ElementType result, const Options& options,
                 const Conventions& conventions = {});

ChainEnds ends_of(const Geometry& output, const AffineMap& to_index, int rank);

/// Checks the output's channels, and returns the array of its first item.
Array grid_output(const Spec& spec, const ImageView& output);

Request grid_request(const Signal& signal, const Transform& transform, const ImageView& output,
                     Purpose purpose = Purpose::sample);

/// Returns `make(result)`, or `make(float64)` if the low-pass has too many taps to sum in float.
template <class Make>
Request precise_enough(ElementType result, const Make& make) {
  Request request = make(result);
  if (needs_double(request) && request.spec.precision != Precision::hardware) {
    return make(ElementType::float64);
  }
  return request;
}

inline Request resample_request(const ImageView& image, const Transform& transform,
                                const ImageView& output, const Options& options) {
  return precise_enough(output.type, [&](ElementType result) {
    return grid_request(signal_of(image, result, options), transform, output);
  });
}

struct PointOutputs {
  const ImageView& values;
  const ImageView* gradients = nullptr;
  const ImageView* hessians = nullptr;
};

Request point_request(const Signal& signal, const Points& points, const PointOutputs& outputs,
                      Purpose purpose = Purpose::sample);

/// `moved` has the size {rank, points}.
Request query_request(Query::Kind kind, const Transform& transform, const Points& points,
                      const ImageView& moved);
/// A query at every point of the output's grid.
Request query_request(Query::Kind kind, const Transform& transform, const ImageView& output);

}  // namespace texwarp::detail
