#include "io/pictures/colours.hpp"

#include <lcms2.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <new>
#include <ranges>
#include <utility>

#include "io/image/readers.hpp"

namespace texwarp::io {
namespace {

template <class Action>
auto visit_depth(ElementType type, const Action& action) {
  return type == ElementType::uint8 ? action(std::uint8_t{}) : action(std::uint16_t{});
}

using ColourProfile = std::unique_ptr<void, cmsBool (*)(cmsHPROFILE)>;

/// Null if Little CMS cannot use the profile.
std::shared_ptr<void> transform_to_srgb(const ColourProfile& profile, cmsUInt32Number layout) {
  const ColourProfile srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
  const cmsUInt32Number rgb = COLORSPACE_SH(PT_RGB) | CHANNELS_SH(3) | BYTES_SH(T_BYTES(layout)) |
                              EXTRA_SH(T_EXTRA(layout));
  // Turn off Little CMS's interpolated table for Lab. It is too coarse, because the edge of the
  // gamut cuts through its cells.
  const cmsUInt32Number flags =
      cmsFLAGS_COPY_ALPHA | (T_COLORSPACE(layout) == PT_Lab ? cmsFLAGS_NOOPTIMIZE : 0);
  cmsHTRANSFORM transform =
      profile && srgb && T_EXTRA(layout) < 7
          ? cmsCreateTransform(profile.get(), layout, srgb.get(), rgb, INTENT_PERCEPTUAL, flags)
          : nullptr;
  return transform == nullptr ? nullptr : std::shared_ptr<void>(transform, cmsDeleteTransform);
}

Buffer transformed_colours(void* transform, const Buffer& pixels, std::size_t from_bytes,
                           std::size_t to_bytes) {
  const std::size_t count = pixels.size() / from_bytes;
  Buffer colours(count * to_bytes);
  // Little CMS counts bytes in 32 bits.
  constexpr std::size_t run = 1U << 20U;
  for (std::size_t first = 0; first < count; first += run) {
    cmsDoTransform(transform, pixels.data() + first * from_bytes, colours.data() + first * to_bytes,
                   std::min(run, count - first));
  }
  return colours;
}

template <class T>
Buffer unprofiled_inks(const Buffer& pixels, Index channels, BarePaper paper) {
  constexpr std::uint32_t full = std::numeric_limits<T>::max();
  const std::uint32_t flip = paper == BarePaper::zero ? full : 0;
  const std::size_t count = pixels.size() / sizeof(T) / channels;
  Buffer colours(count * (channels - 1) * sizeof(T));
  const T* inks = pixels.as<T>();
  T* to = colours.as<T>();
  for (std::size_t pixel = 0; pixel < count; ++pixel, inks += channels) {
    for (int ink = 0; ink < 3; ++ink) {
      *to++ = static_cast<T>(((inks[ink] ^ flip) * (inks[3] ^ flip) + full / 2) / full);
    }
    to = std::copy(inks + 4, inks + channels, to);
  }
  return colours;
}

}  // namespace

void set_channels(ImageHeader& header, Index channels) {
  header.channels = channels;
  header.content = channels == 1 ? Content::intensity : Content::colour;
  header.alpha = channels % 2 == 0 ? Alpha::straight : Alpha::none;
}

bool is_opaque(const std::vector<PaletteEntry>& palette) {
  return std::ranges::all_of(palette, [](const auto& entry) { return entry[3] == UINT16_MAX; });
}

Recolouring from_palette(const std::vector<PaletteEntry>& palette, ElementType index_type,
                         Index channels, ElementType colour_type) {
  return [=](const Buffer& indices) {
    const std::size_t count = indices.size() / size_of(index_type);
    Buffer colours(count * channels * size_of(colour_type));
    visit_type(index_type, [&]<class I>(I) {
      visit_depth(colour_type, [&]<class T>(T) {
        constexpr PaletteEntry black{0, 0, 0, UINT16_MAX};
        T* to = colours.as<T>();
        for (const I stored : std::span(indices.as<I>(), count)) {
          const auto index = static_cast<double>(stored);
          const bool is_listed = index >= 0 && index < static_cast<double>(palette.size());
          const PaletteEntry& entry = is_listed ? palette[static_cast<std::size_t>(index)] : black;
          for (Index channel = 0; channel < channels; ++channel) {
            *to++ = static_cast<T>(entry[channel] >> (16 - 8 * sizeof(T)));
          }
        }
      });
    });
    return colours;
  };
}

std::unique_ptr<ImageReader> without_palette(std::unique_ptr<ImageReader> reader) {
  ImageHeader header = reader->header();
  const std::vector<PaletteEntry> palette = std::exchange(header.palette, {});
  if (palette.empty()) {
    return reader;
  }
  // 8-bit levels were widened by multiplying by 257, so such a palette needs only 8 bits.
  const bool were_bytes =
      std::ranges::all_of(palette | std::views::join, [](int level) { return level % 257 == 0; });
  header.type = were_bytes ? ElementType::uint8 : ElementType::uint16;
  set_channels(header, is_opaque(palette) ? 3 : 4);
  header.missing.reset();
  const Recolouring expand =
      from_palette(palette, reader->header().type, header.channels, header.type);
  return changed(std::move(reader), header,
                 [=](ImageReader& indices, Index count) { return expand(indices.read(count)); });
}

Recolouring from_cmyk(const std::string& profile, ElementType type, Index channels,
                      BarePaper paper) {
  const std::size_t width = size_of(type);
  const auto transform = transform_to_srgb(
      {cmsOpenProfileFromMem(profile.c_str(), profile.size()), cmsCloseProfile},
      COLORSPACE_SH(PT_CMYK) | CHANNELS_SH(4) | BYTES_SH(width) |
          EXTRA_SH(std::min<Index>(channels - 4, 7)) | FLAVOR_SH(paper == BarePaper::zero ? 0 : 1));
  return [=](const Buffer& pixels) {
    if (transform) {
      return transformed_colours(transform.get(), pixels, channels * width, (channels - 1) * width);
    }
    return visit_depth(type,
                       [&]<class T>(T) { return unprofiled_inks<T>(pixels, channels, paper); });
  };
}

Recolouring from_lab(ElementType type, Index channels, LabEncoding encoding) {
  const std::size_t width = size_of(type);
  const auto transform = transform_to_srgb(
      {cmsCreateLab4Profile(nullptr), cmsCloseProfile},
      COLORSPACE_SH(PT_Lab) | CHANNELS_SH(3) | BYTES_SH(width) | EXTRA_SH(channels - 3));
  if (!transform) {
    throw std::bad_alloc();
  }
  return [=](const Buffer& pixels) {
    Buffer lab(pixels.size());
    visit_depth(type, [&]<class T>(T) {
      const T sign = encoding == LabEncoding::cie ? 1U << (8 * sizeof(T) - 1) : 0;
      for (std::size_t at = 0; at < pixels.size() / sizeof(T); ++at) {
        const bool chroma = at % channels == 1 || at % channels == 2;
        const std::uint32_t value = pixels.as<T>()[at] ^ (chroma ? sign : 0);
        // In 16 bits a unit of a* or b* is 256 steps in TIFF, and 257 in Little CMS.
        lab.as<T>()[at] = std::min<std::uint32_t>(value + (chroma ? value >> 8U : 0), UINT16_MAX);
      }
    });
    return transformed_colours(transform.get(), lab, channels * width, channels * width);
  };
}

}  // namespace texwarp::io
