// Size checks and copies for the buffers of ITK's images, whose sizes ITK itself does not check.
#pragma once

#include <itkMacro.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <functional>
#include <sstream>
#include <texwarp/detail/environment.hpp>
#include <texwarp/image_view.hpp>
#include <type_traits>
#include <vector>

namespace texwarp::detail::itk_bridge {

/// The location that exceptions report.
inline constexpr const char* location = "TexwarpResampleImageFilter";

/// The number of entries that the pixel container of `image` needs for `region`. It is computed in
/// double, because ITK's own count can overflow.
template <class Image>
double entries_for(const Image& image, const typename Image::RegionType& region) {
  constexpr bool whole_pixels =
      std::is_same_v<typename Image::PixelType, typename Image::InternalPixelType>;
  double count = whole_pixels ? 1 : image.GetNumberOfComponentsPerPixel();
  for (unsigned axis = 0; axis < Image::ImageDimension; ++axis) {
    count *= static_cast<double>(region.GetSize(axis));
  }
  return count;
}

/// Calls `allocate`. If the requested region does not fit in memory, throws an error that gives the
/// bytes needed. A failed allocation leaves the buffered region empty.
template <class Image, class Allocate>
void allocate_output(Image& output, Allocate allocate) {
  const double bytes =
      entries_for(output, output.GetRequestedRegion()) * sizeof(typename Image::InternalPixelType);
  try {
    if (bytes <= static_cast<double>(host_memory_limit())) {
      return allocate();
    }
  } catch (const itk::MemoryAllocationError&) {
    output.SetBufferedRegion({});
  }
  std::ostringstream message;
  message.precision(12);
  message << "texwarp: no room for an output of " << output.GetRequestedRegion().GetSize()
          << " pixels, which needs " << bytes << " bytes";
  throw itk::MemoryAllocationError(__FILE__, __LINE__, message.str(), location);
}

template <class Image>
void check_allocated(const Image& input) {
  const auto* container = input.GetPixelContainer();
  const auto held = container != nullptr ? container->Capacity() : 0;
  if (static_cast<double>(held) < entries_for(input, input.GetBufferedRegion())) {
    std::ostringstream message;
    message << "texwarp: the input's buffered region is " << input.GetBufferedRegion().GetSize()
            << ", but its buffer has " << held << " entries; call Allocate()";
    throw itk::ExceptionObject(__FILE__, __LINE__, message.str(), location);
  }
}

inline std::size_t bytes_of(const ImageView& dense) {
  return static_cast<std::size_t>(dense.size().count() * dense.channels) * size_of(dense.type);
}

/// Returns `input`, or a copy of it in `storage` if it overlaps `output`, as it does when the
/// output has been grafted onto the input's buffer.
inline ImageView apart_from(const ImageView& output, ImageView input,
                            std::vector<std::byte>& storage) {
  const auto* read = static_cast<const std::byte*>(input.data);
  const auto* written = static_cast<const std::byte*>(output.data);
  if (std::less{}(read, written + bytes_of(output)) &&
      std::less{}(written, read + bytes_of(input))) {
    storage.assign(read, read + bytes_of(input));
    input.data = storage.data();
  }
  return input;
}

/// Sets every pixel of `dense` to `pixel`, a 1-D array of the same type with at least one element
/// per channel. An empty `pixel` means zeros.
inline void fill_with(const ImageView& pixel, const ImageView& dense) {
  auto* bytes = static_cast<std::byte*>(dense.data);
  const std::size_t total = bytes_of(dense);
  if (pixel.size().count() == 0) {
    std::memset(bytes, 0, total);
    return;
  }
  std::size_t done = static_cast<std::size_t>(dense.channels) * size_of(dense.type);
  std::memcpy(bytes, pixel.data, done);
  for (; done < total; done *= 2) {
    std::memcpy(bytes + done, bytes, std::min(done, total - done));
  }
}

}  // namespace texwarp::detail::itk_bridge
