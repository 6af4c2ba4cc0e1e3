// What a page of a TIFF holds, and how its samples are stored.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "io/pictures/tiff/tiff_file.hpp"

namespace texwarp::io {

/// The members hold the values of the TIFF fields of the same names. All pages of an image must
/// have the same layout.
struct PageLayout {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint16_t bits = 1;
  std::uint16_t samples = 1;
  std::uint16_t sample_format = 1;
  std::uint16_t photometric = 1;
  std::uint16_t planar_configuration = 1;
  std::uint16_t orientation = 1;
  std::vector<std::uint16_t> extra_samples;

  /// The layout of the current page.
  static PageLayout of(const TiffFile& file);
  friend bool operator==(const PageLayout&, const PageLayout&) = default;

  [[nodiscard]] Size size() const { return {width, height}; }
  [[nodiscard]] bool is_planar() const { return planar_configuration == PLANARCONFIG_SEPARATE; }
  [[nodiscard]] bool is_complex() const {
    return sample_format == SAMPLEFORMAT_COMPLEXINT || sample_format == SAMPLEFORMAT_COMPLEXIEEEFP;
  }
  /// The narrowest type that holds a sample, or each part of a complex one. Empty if none does.
  [[nodiscard]] std::optional<ElementType> type() const;
  /// The size of a sample in `type()`.
  [[nodiscard]] Index sample_bytes() const;
  [[nodiscard]] bool is_packed() const { return bits != 8 * sample_bytes(); }
  /// The size of a whole page in the file, if it is not compressed.
  [[nodiscard]] double stored_bytes() const;
};

/// Whether this compression code supports a predictor, which stores differences between samples.
bool takes_predictor(std::uint16_t compression);

/// Widens `count` packed samples, which start at a whole byte, to the page's type.
void unpack_samples(const PageLayout& page, const std::byte* from, Index count, std::byte* to);
/// The reverse, for unsigned samples of up to 16 bits, which saturate.
void pack_samples(const PageLayout& page, const std::byte* from, Index count, std::byte* to);

}  // namespace texwarp::io
