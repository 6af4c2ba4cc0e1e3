#include "io/pictures/tiff/stack.hpp"

#include <cmath>

#include "io/pictures/tiff/page_decoder.hpp"

namespace texwarp::io {
namespace {

void describe_first_page(const TiffFile& file, Pages& pages) {
  TIFF* tiff = file.get();
  if (file.value<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE &&
      TIFFIsTiled(tiff) == 0) {
    pages.room = std::floor(static_cast<double>(file.size() - TIFFGetStrileOffset(tiff, 0)) /
                            pages.layout.stored_bytes());
  }
  const auto x = file.value<float>(TIFFTAG_XRESOLUTION);
  const auto y = file.value(TIFFTAG_YRESOLUTION, x);
  if (x > 0 && y > 0) {
    pages.resolution = {x, y};
    // Indexed by ResolutionUnit. The last two are from TIFF/EP, and tifffile writes them.
    constexpr std::array units{"", "", "inch", "cm", "mm", "um"};
    const std::size_t code = file.resolution_unit();
    pages.resolution_unit = code < units.size() ? units[code] : "";
  }
}

}  // namespace

Pages Pages::of(TiffFile& file) {
  TIFF* tiff = file.get();
  Pages pages{file.path()};
  for (Index number = 0;; ++number) {
    const auto kind =
        file.value<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
    if (kind == FILETYPE_MASK && !pages.mask) {
      check_page(file);
      pages.mask = {TIFFCurrentDirOffset(tiff), PageLayout::of(file)};
    } else if (kind == 0) {
      if (pages.count() == 0) {
        pages.layout = PageLayout::of(file);
      } else if (PageLayout::of(file) != pages.layout) {
        throw FileError(file.path(), "its pages differ in size or type, so they are no volume");
      }
      check_page(file);
      pages.directories.push_back(TIFFCurrentDirOffset(tiff));
      pages.numbers.push_back(number);
    }
    if (TIFFLastDirectory(tiff) != 0) {
      break;
    }
    file.check(TIFFReadDirectory(tiff) != 0);
  }
  if (pages.count() == 0) {
    throw FileError(file.path(), "its pages are all marked as thumbnails or masks");
  }
  turn_to_page(file, pages.directories[0], pages.layout);
  describe_first_page(file, pages);
  return pages;
}

void turn_to_page(TiffFile& file, std::uint64_t directory, const PageLayout& layout) {
  if (TIFFCurrentDirOffset(file.get()) != directory) {
    file.check(TIFFSetSubDirectory(file.get(), directory) != 0 && PageLayout::of(file) == layout);
  }
}

Index Stack::number_of(const Plane& plane) const {
  return plane[order[0]] + size[order[0]] * (plane[order[1]] + size[order[1]] * plane[order[2]]);
}

Plane Stack::plane_at(Index number) const {
  Plane plane;
  for (const char axis : order) {
    plane[axis] = number % size[axis];
    number /= size[axis];
  }
  return plane;
}

Index stated_length(const Pages& pages, double length) {
  if (!(length >= 1 && length <= INT32_MAX) || length != std::floor(length)) {
    throw FileError(pages.path, "its description gives an axis of length ", length);
  }
  return static_cast<Index>(length);
}

Stack fit_to_pages(Stack stated, const Pages& pages) {
  const Plane& size = stated.size;
  const double planes =
      static_cast<double>(size.z) * static_cast<double>(size.c) * static_cast<double>(size.t);
  const auto count = static_cast<double>(pages.count());
  // ImageJ stores a stack of over 4 GB as one page, and tifffile does on request.
  if (planes == count || (count == 1 && planes <= pages.room)) {
    return stated;
  }
  // A slice that was taken from a stack may keep its description, and pages may have been added.
  if ((count == 1 && pages.room < 2) || (planes < count && size.c == 1 && size.t == 1)) {
    return {{pages.count(), 1, 1}};
  }
  throw FileError(pages.path, "it describes ", planes, " images but has ", count,
                  " page(s); it is cut off, or its description is another file's");
}

}  // namespace texwarp::io
