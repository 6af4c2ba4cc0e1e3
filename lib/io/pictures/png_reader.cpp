#include <algorithm>
#include <bit>
#include <new>

#include "io/files/file.hpp"
#include "io/pictures/colours.hpp"
#include "io/pictures/picture_shape.hpp"
#include "io/pictures/png.hpp"

namespace texwarp::io {
namespace {

/// One pass through a file, from its start.
class PngDecoder {
 public:
  explicit PngDecoder(InputFile& file) {
    file.seek(0);
    png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &file, fail, warn);
    info = png_create_info_struct(png);
    if (info == nullptr) {
      png_destroy_read_struct(&png, nullptr, nullptr);
      throw std::bad_alloc();
    }
    png_set_read_fn(png, &file, take);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_check_for_invalid_index(png, 0);
    // All the pixels may be in one chunk.
    png_set_chunk_malloc_max(png,
                             std::max<std::uint64_t>(file.size(), png_get_chunk_malloc_max(png)));
    keep_raw_chunks(png);
  }
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png, &info, nullptr); }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  static void fail(png_structp png, png_const_charp cause) {
    throw FileError(static_cast<InputFile*>(png_get_error_ptr(png))->path(),
                    "the file is damaged (", cause, ")");
  }
  // libpng only warns of faults found after the last row, such as a wrong checksum, so make those
  // errors. Data after the checksum is harmless, and skipping IDATs causes "Too many IDATs".
  static void warn(png_structp png, png_const_charp message) {
    if (const std::string_view cause = message; cause.starts_with("IDAT") &&
                                                !cause.ends_with("Extra compressed data") &&
                                                !cause.ends_with("Too many IDATs found")) {
      fail(png, message);
    }
  }
  static void take(png_structp png, png_bytep bytes, std::size_t count) {
    auto& file = *static_cast<InputFile*>(png_get_io_ptr(png));
    if (file.read(std::as_writable_bytes(std::span(bytes, count))) != count) {
      throw FileError(file.path(), "the file is cut off");
    }
  }
};

std::vector<PaletteEntry> png_palette(png_structp png, png_infop info) {
  png_colorp colours = nullptr;
  int count = 0;
  png_get_PLTE(png, info, &colours, &count);
  png_bytep alphas = nullptr;
  int alpha_count = 0;
  png_get_tRNS(png, info, &alphas, &alpha_count, nullptr);
  const auto wide = [](png_byte value) { return static_cast<std::uint16_t>(257 * value); };
  std::vector<PaletteEntry> palette(count);
  for (int at = 0; at < count; ++at) {
    palette[at] = {wide(colours[at].red), wide(colours[at].green), wide(colours[at].blue),
                   wide(at < alpha_count ? alphas[at] : 255)};
  }
  return palette;
}

class PngReader final : public ImageReader {
 public:
  PngReader(const std::filesystem::path& path, Reading reading) : file_(path), reading_(reading) {
    // The orientation may come after the pixels, so this pass skips them and reads to the end.
    const PngDecoder decoder(file_);
    png_structp png = decoder.png;
    png_infop info = decoder.info;
    skip_pixel_chunks(png);
    png_read_info(png, info);
    png_read_end(png, info);
    if (const std::uint32_t frames = png_frames(png, info); frames > 1 && reading == Reading::own) {
      throw FileError(path, "it is an animation of ", frames,
                      " frames; save them as single pictures, or as the pages of a TIFF");
    }
    describe_pixels(png, info);
    PictureMetadata metadata = read_png_metadata(png, info);
    metadata.size = stored_;
    describe_spacing(png, info, metadata.exif);
    orientation_ = attach_metadata(std::move(metadata), reading, header_);
  }

  Buffer read(Index /*count*/) override {
    expect_room(file_.path(), header_, orientation_.is_upright() ? 1 : 2);
    const PngDecoder decoder(file_);
    png_structp png = decoder.png;
    png_read_info(png, decoder.info);
    if (header_.palette.empty()) {
      png_set_expand(png);
    } else {
      png_set_packing(png);
    }
    if (png_color_8p bits = nullptr;
        reading_ == Reading::itk && png_get_sBIT(png, decoder.info, &bits) != 0) {
      png_set_shift(png, bits);
    }
    if constexpr (std::endian::native == std::endian::little) {
      png_set_swap(png);
    }
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, decoder.info);
    const std::size_t row_bytes = png_get_rowbytes(png, decoder.info);
    if (row_bytes * png_get_image_height(png, decoder.info) != header_.bytes(1)) {
      throw FileError(file_.path(), "the file has changed since it was opened");
    }
    Buffer pixels(header_.bytes(1));
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t row = 0; row < pixels.size(); row += row_bytes) {
        png_read_row(png, pixels.as<png_byte>() + row, nullptr);
      }
    }
    png_read_end(png, nullptr);
    return orientation_.upright(std::move(pixels), stored_);
  }

 private:
  void describe_pixels(png_structp png, png_infop info) {
    stored_ = {png_get_image_width(png, info), png_get_image_height(png, info)};
    header_.space.geometry.size = stored_;
    header_.type = png_get_bit_depth(png, info) == 16 ? ElementType::uint16 : ElementType::uint8;
    const bool indexed = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
    if (indexed && reading_ == Reading::own) {
      header_.palette = png_palette(png, info);
      header_.content = Content::labels;
    } else {
      // A transparent colour becomes an alpha channel.
      set_channels(header_, (indexed ? 3 : png_get_channels(png, info)) +
                                (png_get_valid(png, info, PNG_INFO_tRNS) != 0 ? 1 : 0));
    }
  }

  void describe_spacing(png_structp png, png_infop info, const Exif& exif) {
    Space& space = header_.space;
    space.scale = Scale::none;
    if (reading_ == Reading::own) {
      set_resolution(space, exif.image);
      png_uint_32 x = 0;
      png_uint_32 y = 0;
      if (int unit = 0;
          png_get_pHYs(png, info, &x, &y, &unit) != 0 && unit == PNG_RESOLUTION_METER) {
        set_resolution(space, x, y, 1000);
      }
    }
    // ITK writes sCAL in every file: in millimetres though the chunk says metres, and 1 if unknown.
    Vector spacing{1, 1, 1};
    if (int unit = 0; png_get_sCAL(png, info, &unit, spacing.data(), &spacing[1]) != 0 &&
                      spacing != Vector{1, 1, 1}) {
      space.scale = Scale::physical;
      space.geometry.spacing = spacing;
    }
  }

  InputFile file_;
  Reading reading_;
  Size stored_;
  PictureOrientation orientation_;
};

}  // namespace

const Format png_format{.name = "PNG",
                        .extensions = ".png",
                        .signatures = "\x89PNG",
                        .types = "uint8 uint16",
                        .places = {.palette = true},
                        .is_for_viewing = true,
                        .open = open_picture<PngReader>,
                        .create = create_png};

}  // namespace texwarp::io
