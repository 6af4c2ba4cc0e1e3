#pragma once

#include <array>
#include <cstddef>
#include <texwarp/element_type.hpp>
#include <texwarp/math/config.hpp>
#include <vector>

namespace texwarp {

/// A view of a list of points, with float or double coordinates in host or device memory. The
/// coordinates are in the space of the image's `Geometry`, where by default they equal indices.
struct Points {
  /// Coordinate `a` of point `i` is element `i * stride` of `axes[a]`.
  std::array<const void*, max_rank> axes{};
  ElementType type = ElementType::float32;
  int rank = 0;
  Index count = 0;
  Index stride = 1;
  /// If true, the coordinates are array indices, whatever the image's geometry.
  bool indices = false;

  Points() = default;
  /// Views interleaved coordinates: x0 y0 z0 x1 y1 z1 ...
  template <class T>
  Points(const T* interleaved, Index point_count, int point_rank)
      : type(element_type_of<T>()), rank(point_rank), count(point_count), stride(point_rank) {
    for (int a = 0; interleaved != nullptr && count > 0 && a < rank && a < max_rank; ++a) {
      axes[a] = interleaved + a;
    }
  }
  template <class T, std::size_t Rank>
  Points(const std::vector<std::array<T, Rank>>& points)
      : Points(points.empty() ? nullptr : points.front().data(), static_cast<Index>(points.size()),
               static_cast<int>(Rank)) {}

  /// Views one array per axis: `Points::planar(count, x, y, z)`.
  template <class T, class... More>
  static Points planar(Index point_count, const T* x, const More*... more) {
    static_assert((std::is_same_v<T, More> && ...), "all axes have one type");
    Points points;
    points.axes = {x, more...};
    points.type = element_type_of<T>();
    points.rank = 1 + static_cast<int>(sizeof...(More));
    points.count = point_count;
    return points;
  }

  /// Returns the same points, marked as array indices.
  [[nodiscard]] Points as_indices() const {
    Points points = *this;
    points.indices = true;
    return points;
  }
};

}  // namespace texwarp
