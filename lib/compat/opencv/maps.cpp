#include "compat/opencv/maps.hpp"

#include <cstdint>
#include <texwarp/resample.hpp>

#include "core/fail.hpp"

namespace texwarp::detail::compat {
namespace {

bool is(const ImageView& view, ElementType type, Index channels) {
  return view.data != nullptr && view.type == type && view.channels == channels;
}

bool holds_fractions(const ImageView& view) {
  return is(view, ElementType::uint16, 1) || is(view, ElementType::int16, 1);
}

std::string format_of(const ImageView& view) {
  return view.data == nullptr
             ? "empty"
             : std::to_string(view.channels) + " x " + std::string(name(view.type));
}

ImageView channel_of(ImageView view, Index channel) {
  view.data = static_cast<std::byte*>(view.data) +
              channel * view.channel_stride * static_cast<Index>(size_of(view.type));
  view.channels = 1;
  return view;
}

PixelMap decode(const ImageView& first, const ImageView& second) {
  if (is(first, ElementType::float32, 1) && is(second, ElementType::float32, 1)) {
    return {first, second};
  }
  if (second.data == nullptr &&
      (is(first, ElementType::float32, 2) || is(first, ElementType::int16, 2))) {
    return pixel_map_of(first);
  }
  // OpenCV takes the two fixed-point maps in either order.
  const bool swapped = holds_fractions(first);
  const ImageView& whole = swapped ? second : first;
  const ImageView& fractions = swapped ? first : second;
  if (!is(whole, ElementType::int16, 2) || !holds_fractions(fractions)) {
    reject("map1 is ", format_of(first), " and map2 is ", format_of(second), "; they must be ",
           "CV_32FC1 twice, CV_32FC2 or CV_16SC2 alone, or CV_16SC2 with CV_16UC1");
  }
  PixelMap map = pixel_map_of(whole);
  map.fractions = fractions;
  return map;
}

/// Copies an array from host or device memory, and converts its elements to the type of `to`.
void copy(const ImageView& from, const ImageView& to, Stream stream) {
  resample(from, {}, to, {.kernel = Kernel::nearest(), .stream = stream});
}

}  // namespace

PixelMap pixel_map_of(const ImageView& points) {
  return {channel_of(points, 0), channel_of(points, 1)};
}

PixelMap pixel_map_of(const Maps& maps, int flags) {
  if ((flags & ~(inter_mask | warp_relative_map)) != 0) {
    reject("interpolation is ", flags, "; of the WARP_ flags, remap takes only WARP_RELATIVE_MAP");
  }
  PixelMap map = decode(maps.first, maps.second);
  const Size& size = maps.first.size();
  if (size.rank() != 2 || size.count() == 0) {
    reject("map1 has size ", size, "; it must be 2-D and not empty");
  }
  if (maps.second.data != nullptr && maps.second.size() != size) {
    reject("map1 has size ", size, " but map2 has size ", maps.second.size());
  }
  map.relative = (flags & warp_relative_map) != 0;
  return map;
}

std::vector<float> points_of(const PixelMap& map, Stream stream) {
  const Size& size = map.x.size();
  std::vector<float> points(2 * size.count());
  const PixelMap own = pixel_map_of(ImageView(points, size, 2));
  copy(map.x, own.x, stream);
  copy(map.y, own.y, stream);
  if (map.fractions.data != nullptr) {
    std::vector<std::uint16_t> bits(size.count());
    copy(map.fractions, ImageView(static_cast<void*>(bits.data()), map.fractions.type, size),
         stream);
    for (std::size_t i = 0; i < bits.size(); ++i) {
      points[2 * i] += static_cast<float>(bits[i] % 32) / 32;
      points[2 * i + 1] += static_cast<float>(bits[i] / 32 % 32) / 32;
    }
  }
  for (Index y = 0; map.relative && y < size[1]; ++y) {
    for (Index x = 0; x < size[0]; ++x) {
      points[2 * (y * size[0] + x)] += static_cast<float>(x);
      points[2 * (y * size[0] + x) + 1] += static_cast<float>(y);
    }
  }
  return points;
}

Call describe_remap(const ImageView& image, const Maps& maps, const Settings& settings) {
  const PixelMap map = pixel_map_of(maps, settings.flags);
  Settings mapped = settings;
  mapped.fixed_point = map.x.type == ElementType::int16;
  return call_at_points(image, map, {map.x.size()[0], map.x.size()[1]}, mapped, ties_of(map));
}

}  // namespace texwarp::detail::compat
