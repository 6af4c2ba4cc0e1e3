// What a sampler is given, on either back end.
#pragma once

#include <texwarp/math/mapping.hpp>
#include <texwarp/math/weights.hpp>
#include <texwarp/math/writer.hpp>

namespace texwarp::detail {

/// `spline` is any kernel that is data for the polynomial samplers. `rim` is for OpenCV.
enum class Method { spline, nearest, label, gaussian, multi_label, rim };

/// Where derivatives go: component j of point i is at {j, i} and {j, k, i}.
struct Derivatives {
  int order;
  Array gradients;
  Array hessians;
};

/// What an item of a batch has of its own. Offsets are in elements, from those of the first item.
struct ItemEntry {
  Index image;
  Index output;
  /// Among the mapping's steps.
  int first_step;
  int step_count;
  AffineMap affine;
};

/// The items of one launch. All zeros is a single one.
struct Items {
  const ItemEntry* list;
  /// 1 if each has an image of its own, and 0 if they share one.
  int image_step;
  /// Likewise for coefficients.
  int texel_step;
  /// Otherwise the task's mapping serves all.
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

  /// Of an affine grid. Choosing between the two maps first would turn a kernel's constants into
  /// loads.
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

  /// Coefficients hold the channels of one image after those of another.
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
