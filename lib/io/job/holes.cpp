// Fills in the NaN and infinite samples of an image before it is interpolated.
#include "io/job/prepared.hpp"

#include <cmath>
#include <vector>

namespace texwarp::io {
namespace {

/// One channel of one item, indexed by the number of the sample.
template <class T>
class Plane {
 public:
  Plane(const ImageView& image, Index item, Index channel)
      : first_(static_cast<T*>(image.data) + item * image.item_stride +
               channel * image.channel_stride),
        stride_(image.strides[0]),
        size_(image.size()) {}

  T& operator[](Index sample) const { return first_[sample * stride_]; }
  [[nodiscard]] Index count() const { return size_.count(); }

  template <class Action>
  void for_neighbours(Index sample, const Action& action) const {
    Index step = 1;
    for (int axis = 0; axis < size_.rank(); step *= size_[axis++]) {
      const Index place = sample / step % size_[axis];
      if (place > 0) {
        action(sample - step);
      }
      if (place + 1 < size_[axis]) {
        action(sample + step);
      }
    }
  }

 private:
  T* first_;
  Index stride_;
  Size size_;
};

/// Fills holes inward, one layer at a time: each gets the mean of its finite neighbours. Those left
/// after `reach` layers get the mean of all finite samples.
template <class T>
void close_plane(const Plane<T>& plane, int reach, bool are_scores) {
  const Index count = plane.count();
  std::vector<bool> listed(count);
  std::vector<Index> layer;
  const auto list_holes_beside = [&](Index sample) {
    plane.for_neighbours(sample, [&](Index other) {
      if (!listed[other] && is_hole(plane[other], are_scores)) {
        listed[other] = true;
        layer.push_back(other);
      }
    });
  };
  double mean = 0;
  double finite = 0;
  for (Index sample = 0; sample < count; ++sample) {
    if (std::isfinite(plane[sample])) {
      mean += (plane[sample] - mean) / ++finite;
      list_holes_beside(sample);
    }
  }
  for (int depth = 0; depth < reach && !layer.empty(); ++depth) {
    std::vector<std::pair<Index, T>> closed;
    for (const Index sample : std::exchange(layer, {})) {
      double near = 0;
      double number = 0;
      plane.for_neighbours(sample, [&](Index other) {
        near += std::isfinite(plane[other]) ? (plane[other] - near) / ++number : 0;
      });
      closed.emplace_back(sample, static_cast<T>(near));
    }
    for (const auto& [sample, value] : closed) {
      plane[sample] = value;
      list_holes_beside(sample);
    }
  }
  for (Index sample = 0; sample < count; ++sample) {
    plane[sample] = is_hole(plane[sample], are_scores) ? static_cast<T>(mean) : plane[sample];
  }
}

}  // namespace

void close_holes(const ImageView& image, int reach, bool are_scores) {
  visit_reals(image, [&]<class T>(std::span<T>) {
    for (Index plane = 0; plane < image.items * image.channels; ++plane) {
      close_plane(Plane<T>(image, plane / image.channels, plane % image.channels), reach,
                  are_scores);
    }
  });
}

}  // namespace texwarp::io
