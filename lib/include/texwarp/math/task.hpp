// What a sampler is given, on either back end.
#pragma once

#include <texwarp/math/mapping.hpp>
#include <texwarp/math/weights.hpp>
#include <texwarp/math/writer.hpp>

namespace texwarp::detail {

/// The family of samplers that a job needs. `spline` covers every kernel whose weights are
/// polynomials. `rim` blends the image's edge into the output, for OpenCV's transparent border.
enum class Method { spline, nearest, label, gaussian, multi_label, rim };

/// The outputs for derivatives. For point i, the derivative along axis j is at {j, i} of
/// `gradients`, and the second derivative along j and k is at {j, k, i} of `hessians`.
struct Derivatives {
  int order;
  Array gradients;
  Array hessians;
};

/// The arrays and the transform of one item of a batch. `image` and `output` are offsets in
/// elements from the first item's arrays.
struct ItemEntry {
  Index image;
  Index output;
  /// The item's range of `Mapping::steps`.
  int first_step;
  int step_count;
  AffineMap affine;
};

/// The items of one launch. A zero-initialised value means a single item.
struct Items {
  const ItemEntry* list;
  /// 1 if each item has its own image, and 0 if they share one.
  int image_step;
  /// 1 if each item has its own coefficients, and 0 if they share them.
  int texel_step;
  /// Whether each item has its own transform. If not, all use the task's mapping.
  bool own_transforms;
  /// If not 0, the images have been copied, and lie this many elements apart.
  Index image_pitch;

  /// The number of an item's image.
  [[nodiscard]] TEXWARP_INLINE int image_of(int item) const { return item * image_step; }
  [[nodiscard]] TEXWARP_INLINE Index image_offset(int item) const {
    return list == nullptr || image_pitch != 0 ? item * image_pitch : list[item].image;
  }
};

struct Task {
  Domain domain;
  Mapping mapping;
  Writer writer;
  Items items;

  /// Like `position`, for a grid with a purely affine transform. The two maps have separate calls
  /// because selecting one first would make a CUDA kernel load the matrix from memory, instead of
  /// using its constant arguments.
  [[nodiscard]] TEXWARP_INLINE Triple<double> affine_position(const Triple<Index>& at,
                                                              int item) const {
    if (items.own_transforms) {
      return items.list[item].affine(to_double(at));
    }
    return mapping.affine(to_double(at));
  }

  /// Where an output lies in the image.
  [[nodiscard]] TEXWARP_INLINE Triple<double> position(const Triple<Index>& at, int item) const {
    const MapStep* steps = mapping.steps;
    int count = mapping.step_count;
    Triple<double> p{};
    if (items.own_transforms) {
      const ItemEntry& own = items.list[item];
      p = own.affine(to_double(at));
      steps += own.first_step;
      count = own.step_count;
    } else {
      p = mapping.start(at);
    }
    return through_steps(steps, count, p);
  }

  /// The offset of an output's first channel.
  [[nodiscard]] TEXWARP_INLINE Index pixel(const Triple<Index>& at, int item) const {
    return writer.array.offset(at) + (items.list != nullptr ? items.list[item].output : 0);
  }

  /// The item's first channel in the coefficients, which hold all channels of one image and then
  /// those of the next.
  [[nodiscard]] TEXWARP_INLINE Index first_channel(int item) const {
    return static_cast<Index>(item * items.texel_step) * domain.channels;
  }
};

template <class T>
struct SplineTask : Task {
  int width;
  Triple<AxisKernel<T>> kernel;
};

}  // namespace texwarp::detail
