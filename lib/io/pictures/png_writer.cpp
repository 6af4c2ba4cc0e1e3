#include <algorithm>
#include <bit>
#include <cmath>
#include <new>

#include "io/base/words.hpp"
#include "io/files/file.hpp"
#include "io/pictures/colours.hpp"
#include "io/pictures/picture_shape.hpp"
#include "io/pictures/png.hpp"

namespace texwarp::io {
namespace {

[[noreturn]] void fail_png_write(png_structp png, png_const_charp cause) {
  throw FileError(*static_cast<std::filesystem::path*>(png_get_error_ptr(png)),
                  "cannot write: ", cause);
}

void put_png_bytes(png_structp png, png_bytep bytes, std::size_t count) {
  static_cast<OutputFile*>(png_get_io_ptr(png))->write(std::as_bytes(std::span(bytes, count)));
}

struct PngEncoder {
  png_structp png;
  png_infop info = png_create_info_struct(png);
  ~PngEncoder() { png_destroy_write_struct(&png, &info); }
};

void write_png_palette(png_structp png, png_infop info, std::vector<PaletteEntry> palette,
                       const Buffer& indices) {
  // The fill value may be an index beyond the palette, so extend it with black.
  const std::size_t greatest = std::ranges::max(std::span(indices.as<png_byte>(), indices.size()));
  palette.resize(std::clamp<std::size_t>(palette.size(), greatest + 1, PNG_MAX_PALETTE_LENGTH),
                 {0, 0, 0, UINT16_MAX});
  const auto narrow = [](std::uint16_t value) { return static_cast<png_byte>(value >> 8U); };
  std::vector<png_color> colours;
  std::vector<png_byte> alphas;
  for (const auto& [red, green, blue, alpha] : palette) {
    colours.push_back({narrow(red), narrow(green), narrow(blue)});
    alphas.push_back(narrow(alpha));
  }
  png_set_PLTE(png, info, colours.data(), static_cast<int>(colours.size()));
  while (!alphas.empty() && alphas.back() == 255) {
    alphas.pop_back();
  }
  if (!alphas.empty()) {
    png_set_tRNS(png, info, alphas.data(), static_cast<int>(alphas.size()), nullptr);
  }
}

void write_png_spacing(png_structp png, png_infop info, const Space& space) {
  const Vector& spacing = space.geometry.spacing;
  const double x = std::round(1000 / spacing[0]);
  const double y = std::round(1000 / spacing[1]);
  if (space.scale == Scale::physical) {
    // As ITK writes and reads it: in millimetres, though the chunk says metres.
    png_set_sCAL_s(png, info, PNG_SCALE_METER, shortest_text(spacing[0]).c_str(),
                   shortest_text(spacing[1]).c_str());
  } else if (space.scale == Scale::print && std::min(x, y) >= 1 && std::max(x, y) <= INT32_MAX) {
    png_set_pHYs(png, info, static_cast<png_uint_32>(x), static_cast<png_uint_32>(y),
                 PNG_RESOLUTION_METER);
  }
}

class PngWriter final : public FrameWriter {
 public:
  PngWriter(const ImageHeader& image, const Destination& to)
      : header_(single_picture(image, PNG_USER_WIDTH_MAX, png_format, to)),
        shown_(to.path),
        file_(to.staging.add(to.path), to.path) {
    if (header_.channels > 4) {
      refuse_shape(image, png_format, to);
    }
    if (header_.type == ElementType::uint16 && !header_.palette.empty()) {
      // A PNG's indices have at most 8 bits.
      set_channels(header_, is_opaque(header_.palette) ? 3 : 4);
      recolour_ = from_palette(header_.palette, header_.type, header_.channels, header_.type);
      header_.palette.clear();
    }
    metadata_ = carried_metadata(header_);
    if (header_.palette.empty()) {
      header_.palette = metadata_.lookup_table;
    }
  }

  void write(Buffer pixels) override {
    if (recolour_) {
      pixels = recolour_(pixels);
    }
    const auto [png, info] = PngEncoder{png_create_write_struct(
        PNG_LIBPNG_VER_STRING, &shown_, fail_png_write, [](png_structp, png_const_charp) {})};
    if (info == nullptr) {
      throw std::bad_alloc();
    }
    png_set_write_fn(png, &file_, put_png_bytes, [](png_structp) {});
    // A profile that libpng finds fault with is left out, and does not fail the job.
    png_set_benign_errors(png, 1);
    keep_raw_chunks(png);
    constexpr std::array kinds{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                               PNG_COLOR_TYPE_RGB_ALPHA};
    const Size& size = header_.geometry().size;
    png_set_IHDR(png, info, size[0], size[1], static_cast<int>(8 * size_of(header_.type)),
                 header_.palette.empty() ? kinds.at(header_.channels - 1) : PNG_COLOR_TYPE_PALETTE,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (!header_.palette.empty()) {
      write_png_palette(png, info, header_.palette, pixels);
    }
    write_png_spacing(png, info, header_.space);
    write_png_metadata(png, info, metadata_);
    png_write_info(png, info);
    if constexpr (std::endian::native == std::endian::little) {
      png_set_swap(png);
    }
    const std::size_t row_bytes = png_get_rowbytes(png, info);
    for (Index row = 0; row < size[1]; ++row) {
      png_write_row(png, pixels.as<png_byte>() + row * row_bytes);
    }
    png_write_end(png, nullptr);
    file_.close();
  }

 private:
  ImageHeader header_;
  std::filesystem::path shown_;
  OutputFile file_;
  PictureMetadata metadata_;
  Recolouring recolour_;
};

}  // namespace

std::unique_ptr<FrameWriter> create_png(const ImageHeader& header, const Destination& to) {
  return std::make_unique<PngWriter>(header, to);
}

}  // namespace texwarp::io
