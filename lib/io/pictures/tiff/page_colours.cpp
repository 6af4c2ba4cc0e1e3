#include "io/pictures/tiff/page_colours.hpp"

#include <algorithm>
#include <cmath>

#include "io/pictures/tiff/fields.hpp"

namespace texwarp::io {
namespace {

bool is_unsigned_word(const PageLayout& page) {
  return page.type() == ElementType::uint8 || page.type() == ElementType::uint16;
}

GreyRange full_range(const PageLayout& page) {
  if (page.sample_format == SAMPLEFORMAT_IEEEFP) {
    return {0, 1};
  }
  const double values = std::ldexp(1, page.bits);
  const double least = page.sample_format == SAMPLEFORMAT_INT ? -values / 2 : 0;
  return {least, least + values - 1};
}

Alpha alpha_of(const TiffFile& file, const PageLayout& page) {
  // OpenCV writes alpha as a fourth sample without declaring it.
  if (page.photometric == PHOTOMETRIC_RGB && page.samples == 4 && file.has_unnamed_samples()) {
    return Alpha::straight;
  }
  const int kind = page.extra_samples.empty() ? EXTRASAMPLE_UNSPECIFIED : page.extra_samples.back();
  if (kind == EXTRASAMPLE_UNSPECIFIED || page.samples == 1) {
    return Alpha::none;
  }
  // ITK marks its alpha as associated, but does not premultiply.
  return kind == EXTRASAMPLE_ASSOCALPHA && !is_by_itk(file) ? Alpha::premultiplied
                                                            : Alpha::straight;
}

Recolouring describe_palette(const TiffFile& file, const PageLayout& page, Reading reading,
                             ImageHeader& header) {
  std::array<const std::uint16_t*, 3> maps{};
  if (page.samples != 1 || !is_unsigned_word(page) ||
      TIFFGetField(file.get(), TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) == 0) {
    throw FileError(file.path(), "cannot read a palette with ", page.samples, " samples of ",
                    page.bits, " bits");
  }
  const std::size_t count = std::size_t{1} << page.bits;
  // Some programs store colours from 0 to 255.
  const bool narrow = std::ranges::all_of(
      maps, [&](const std::uint16_t* map) { return *std::max_element(map, map + count) < 256; });
  // Pillow and ImageJ store 8-bit colours in the high bytes. ITK does not rescale those.
  const bool shifted =
      reading == Reading::own && std::ranges::all_of(maps, [&](const std::uint16_t* map) {
        return std::all_of(map, map + count, [](int level) { return level % 256 == 0; });
      });
  std::vector<PaletteEntry> palette(count, {0, 0, 0, UINT16_MAX});
  for (std::size_t at = 0; at < 3 * count; ++at) {
    const int level = maps[at % 3][at / 3];
    palette[at / 3][at % 3] = narrow ? level * 257 : shifted ? level / 256 * 257 : level;
  }
  if (reading == Reading::own) {
    header.palette = std::move(palette);
    header.content = Content::labels;
    return {};
  }
  const bool grey = std::ranges::all_of(palette, [](const PaletteEntry& entry) {
    return entry[0] == entry[1] && entry[0] == entry[2];
  });
  set_channels(header, grey ? 1 : 3);
  header.type = narrow ? ElementType::uint8 : ElementType::uint16;
  return from_palette(palette, page.type().value(), header.channels, header.type);
}

/// ITK reads a page of under 8 bits as displayed shades, from 0 to 255.
Recolouring as_shades(const PageLayout& page, const GreyRange& greys) {
  std::vector<PaletteEntry> shades(std::size_t{1} << page.bits);
  for (std::size_t value = 0; value < shades.size(); ++value) {
    shades[value][0] = static_cast<std::uint16_t>(
        UINT16_MAX * (static_cast<double>(value) - greys.black) / (greys.white - greys.black));
  }
  return from_palette(shades, ElementType::uint8, 1, ElementType::uint8);
}

/// The samples of a pixel that are not extra, or 0 if we cannot show this kind of colour.
int colour_samples(const TiffFile& file, const PageLayout& page) {
  const bool whole_words = is_unsigned_word(page) && !page.is_packed();
  switch (page.photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MASK:
    case PHOTOMETRIC_PALETTE:
      return 1;
    case PHOTOMETRIC_RGB:
      return 3;
    case PHOTOMETRIC_YCBCR:
      return whole_words && page.bits == 8 && page.samples == 3 ? 3 : 0;
    case PHOTOMETRIC_SEPARATED:
      return whole_words && read_field(file, TIFFTAG_INKSET).numbers != std::vector{2.0} ? 4 : 0;
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
      return whole_words && page.samples <= 4 ? 3 : 0;
    default:
      return 0;
  }
}

}  // namespace

Recolouring describe_samples(const TiffFile& file, const PageLayout& page, Reading reading,
                             ImageHeader& header) {
  if (!page.type()) {
    throw FileError(file.path(), "cannot read samples of ", page.bits, " bits in sample format ",
                    page.sample_format);
  }
  const int colours = colour_samples(file, page);
  if (colours == 0 || colours > page.samples) {
    throw FileError(file.path(), "cannot read its kind of colour (photometric interpretation ",
                    page.photometric, ", with ", page.samples, " samples of ", page.bits,
                    " bits); convert it to RGB");
  }
  header.type = *page.type();
  header.channels = page.samples * (page.is_complex() ? 2 : 1);
  if (page.is_complex()) {
    header.content = page.samples == 1 ? Content::complex : Content::intensity;
    return {};
  }
  if (page.photometric == PHOTOMETRIC_PALETTE) {
    return describe_palette(file, page, reading, header);
  }
  header.alpha = alpha_of(file, page);
  if (page.samples > 1 && page.samples == colours + (header.alpha == Alpha::none ? 0 : 1)) {
    header.content = Content::colour;
  }
  if (header.alpha == Alpha::none && page.samples > 1 &&
      std::ranges::any_of(page.extra_samples, [](int kind) { return kind != 0; })) {
    header.warnings.emplace_back("its alpha is not its last sample, and counts as a plain channel");
  }
  if (page.photometric == PHOTOMETRIC_SEPARATED) {
    --header.channels;
    return from_cmyk(read_field(file, TIFFTAG_ICCPROFILE).bytes, header.type, page.samples,
                     BarePaper::zero);
  }
  if (page.photometric == PHOTOMETRIC_CIELAB || page.photometric == PHOTOMETRIC_ICCLAB) {
    return from_lab(header.type, page.samples,
                    page.photometric == PHOTOMETRIC_CIELAB ? LabEncoding::cie : LabEncoding::icc);
  }
  const GreyRange range = full_range(page);
  if (page.photometric == PHOTOMETRIC_MINISWHITE) {
    header.greys = {range.white, range.black};
  } else if (page.is_packed() && is_integer(header.type)) {
    header.greys = range;
  }
  if (reading == Reading::itk && page.bits < 8 && header.type == ElementType::uint8) {
    return as_shades(page, *header.greys);
  }
  return {};
}

}  // namespace texwarp::io
