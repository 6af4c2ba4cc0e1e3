#include "io/pictures/tiff/page_colours.hpp"

#include <limits>

#include "io/pictures/pixels.hpp"
#include "io/pictures/tiff/page_decoder.hpp"

namespace texwarp::io {

bool describe_mask(const Pages& pages, ImageHeader& header) {
  if (!pages.mask) {
    return false;
  }
  const PageLayout& mask = pages.mask->layout;
  if (pages.count() > 1 || mask.size() != pages.layout.size() || mask.samples != 1 ||
      mask.type() != ElementType::uint8 || mask.photometric != PHOTOMETRIC_MASK ||
      header.alpha != Alpha::none || !header.palette.empty() || pages.layout.is_complex() ||
      header.channels > pages.layout.samples || header.greys || !header.scaling.is_identity()) {
    header.warnings.emplace_back("its mask is not read, so all its pixels count as data");
    return false;
  }
  ++header.channels;
  header.alpha = Alpha::straight;
  return true;
}

Buffer with_mask(TiffFile& file, const Pages& pages, const Buffer& pixels, ElementType type) {
  const Index count = pages.layout.size().count();
  const Buffer shows(count);
  turn_to_page(file, pages.mask->directory, pages.mask->layout);
  Buffer scratch;
  decode_page(file, pages.mask->layout, shows.data(), scratch);

  const auto width = static_cast<Index>(size_of(type));
  const Index run = static_cast<Index>(pixels.size()) / count;
  const Index channels = run / width + 1;
  Buffer masked(count * channels * width);
  copy_pixels(pixels.data(), run, masked.data(), run + width, count, run);
  visit_type(type, [&]<class T>(T) {
    const T opaque = std::is_integral_v<T> ? std::numeric_limits<T>::max() : 1;
    for (Index pixel = 0; pixel < count; ++pixel) {
      masked.as<T>()[(pixel + 1) * channels - 1] = shows.data()[pixel] == std::byte{} ? 0 : opaque;
    }
  });
  return masked;
}

}  // namespace texwarp::io
