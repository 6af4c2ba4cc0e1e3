#include "io/pictures/tiff/page_layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace texwarp::io {
namespace {

/// The highest bit comes first, whatever the byte order of the file.
std::uint64_t bits_at(const std::byte* bytes, Index first, int count) {
  std::uint64_t value = 0;
  for (Index bit = first; bit < first + count;) {
    const int taken = static_cast<int>(std::min(8 - bit % 8, first + count - bit));
    const auto byte = std::to_integer<unsigned>(bytes[bit / 8]);
    value = value << taken | (byte >> (8 - bit % 8 - taken) & ((1U << taken) - 1));
    bit += taken;
  }
  return value;
}

}  // namespace

PageLayout PageLayout::of(const TiffFile& file) {
  PageLayout page;
  page.width = file.value(TIFFTAG_IMAGEWIDTH, page.width);
  page.height = file.value(TIFFTAG_IMAGELENGTH, page.height);
  page.bits = file.value(TIFFTAG_BITSPERSAMPLE, page.bits);
  page.samples = file.value(TIFFTAG_SAMPLESPERPIXEL, page.samples);
  page.sample_format = file.value(TIFFTAG_SAMPLEFORMAT, page.sample_format);
  page.photometric = file.value<std::uint16_t>(
      TIFFTAG_PHOTOMETRIC, page.samples == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  page.orientation = file.value(TIFFTAG_ORIENTATION, page.orientation);
  if (page.samples > 1) {
    page.planar_configuration = file.value(TIFFTAG_PLANARCONFIG, page.planar_configuration);
  }
  const std::uint16_t* kinds = nullptr;
  if (std::uint16_t count = 0;
      TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds) != 0) {
    page.extra_samples.assign(kinds, kinds + count);
  }
  return page;
}

std::optional<ElementType> PageLayout::type() const {
  using enum ElementType;
  const unsigned part = is_complex() ? bits / 2 : bits;
  const bool real =
      sample_format == SAMPLEFORMAT_IEEEFP || sample_format == SAMPLEFORMAT_COMPLEXIEEEFP;
  if (part < 1 || part > 64 ||
      ((real || is_complex()) && (part < 16 || !std::has_single_bit(bits))) ||
      (real && is_complex() && part == 16)) {
    return std::nullopt;
  }
  if (real) {
    return part == 64 ? float64 : float32;
  }
  const auto doublings = std::bit_width((part - 1) / 8);
  return sample_format == SAMPLEFORMAT_INT || is_complex()
             ? std::array{int8, int16, int32, int64}.at(doublings)
             : std::array{uint8, uint16, uint32, uint64}.at(doublings);
}

Index PageLayout::sample_bytes() const {
  return static_cast<Index>(size_of(type().value())) * (is_complex() ? 2 : 1);
}

double PageLayout::stored_bytes() const {
  const double planes = is_planar() ? samples : 1;
  return std::ceil(width * (samples / planes) * bits / 8) * height * planes;
}

bool takes_predictor(std::uint16_t compression) {
  return compression == COMPRESSION_LZW || compression == COMPRESSION_ADOBE_DEFLATE ||
         compression == COMPRESSION_DEFLATE || compression == COMPRESSION_LZMA ||
         compression == COMPRESSION_ZSTD;
}

void unpack_samples(const PageLayout& page, const std::byte* from, Index count, std::byte* to) {
  visit_type(page.type().value(), [&]<class T>(T sample) {
    for (Index at = 0; at < count; ++at) {
      if constexpr (std::is_floating_point_v<T>) {
        Half half{};
        std::memcpy(&half, from + 2 * at, 2);
        sample = detail::from_half(half);
      } else {
        std::uint64_t bits = bits_at(from, at * page.bits, page.bits);
        if (page.bits == 24 && std::endian::native == std::endian::little) {
          // libtiff has already put 24-bit samples in the host's byte order.
          bits = __builtin_bswap32(bits) >> 8U;
        }
        const std::uint64_t sign = std::is_signed_v<T> ? std::uint64_t{1} << (page.bits - 1U) : 0;
        sample = static_cast<T>((bits ^ sign) - sign);
      }
      std::memcpy(to + at * sizeof(T), &sample, sizeof(T));
    }
  });
}

void pack_samples(const PageLayout& page, const std::byte* from, Index count, std::byte* to) {
  const std::uint32_t greatest = (1U << page.bits) - 1;
  std::uint32_t pending = 0;
  unsigned pending_bits = 0;
  for (Index at = 0; at < count; ++at) {
    auto sample = std::to_integer<std::uint16_t>(from[at]);
    if (page.bits > 8) {
      std::memcpy(&sample, from + 2 * at, 2);
    }
    pending = pending << page.bits | std::min<std::uint32_t>(sample, greatest);
    for (pending_bits += page.bits; pending_bits >= 8; pending_bits -= 8) {
      *to++ = static_cast<std::byte>(pending >> (pending_bits - 8));
    }
  }
  if (pending_bits > 0) {
    *to = static_cast<std::byte>(pending << (8 - pending_bits));
  }
}

}  // namespace texwarp::io
