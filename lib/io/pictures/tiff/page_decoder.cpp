#include "io/pictures/tiff/page_decoder.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "io/pictures/pixels.hpp"

namespace texwarp::io {
namespace {

std::uint16_t compression_of(const TiffFile& file) {
  return file.value<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
}

bool is_deflated(const TiffFile& file) {
  return compression_of(file) == COMPRESSION_ADOBE_DEFLATE ||
         compression_of(file) == COMPRESSION_DEFLATE;
}

/// A chunk is a strip or a tile.
std::uint32_t chunk_count(TIFF* tiff) {
  return TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
}

/// GDAL and tifffile may leave out a chunk that has no data.
bool is_left_out(TIFF* tiff, std::uint32_t chunk) {
  return TIFFGetStrileOffset(tiff, chunk) == 0 && TIFFGetStrileByteCount(tiff, chunk) == 0;
}

// Inflates a whole chunk, and returns its size. libtiff stops when its buffer is full, so damage
// that lengthens the data would escape the checksum.
std::size_t inflate_chunk(TiffFile& file, std::uint32_t chunk, const Buffer& to) {
  const Buffer stored(TIFFGetStrileByteCount(file.get(), chunk));
  file.read_at(TIFFGetStrileOffset(file.get(), chunk), stored);
  if (file.value<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB) {
    TIFFReverseBits(stored.as<std::uint8_t>(), static_cast<tmsize_t>(stored.size()));
  }
  const auto inflater = owned(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  std::size_t bytes = 0;
  if (libdeflate_zlib_decompress(inflater.get(), stored.data(), stored.size(), to.data(), to.size(),
                                 &bytes) != LIBDEFLATE_SUCCESS) {
    throw FileError(file.path(), "the compressed data is damaged");
  }
  return bytes;
}

/// `scratch` must have room for a whole chunk. `to` may point into it.
void decode_chunk(TiffFile& file, std::uint32_t chunk, std::span<std::byte> to,
                  const Buffer& scratch, std::uint64_t skip) {
  TIFF* tiff = file.get();
  if (skip > 0) {
    const Buffer stored(to.size());
    file.read_at(TIFFGetStrileOffset(tiff, chunk) + skip, stored);
    return file.check_decoded(TIFFReadFromUserBuffer(tiff, chunk, stored.data(), std::ssize(to),
                                                     to.data(), std::ssize(to)) != 0);
  }
  if (is_deflated(file)) {
    file.check(inflate_chunk(file, chunk, scratch) >= to.size());
    if (file.value<std::uint16_t>(TIFFTAG_PREDICTOR, PREDICTOR_NONE) == PREDICTOR_NONE &&
        (TIFFIsByteSwapped(tiff) == 0 || file.value<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) <= 8)) {
      std::memmove(to.data(), scratch.data(), to.size());
      return;
    }
  }
  // libtiff would read past the end of an uncompressed chunk that is too short.
  file.check(compression_of(file) != COMPRESSION_NONE ||
             TIFFGetStrileByteCount(tiff, chunk) >= to.size());
  const auto read = TIFFIsTiled(tiff) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  file.check_decoded(read(tiff, chunk, to.data(), std::ssize(to)) == std::ssize(to));
}

// Only libtiff's RGBA interface can decode subsampled YCbCr.
void paint_ycbcr(TiffFile& file, const PageLayout& page, const Buffer& scratch, std::byte* to) {
  for (std::uint32_t chunk = 0; is_deflated(file) && chunk < chunk_count(file.get()); ++chunk) {
    inflate_chunk(file, chunk, scratch);
  }
  const Index count = page.size().count();
  const Buffer painted(count * sizeof(std::uint32_t));
  // Requesting the file's own orientation stops libtiff from flipping the image.
  file.check_decoded(TIFFReadRGBAImageOriented(file.get(), page.width, page.height,
                                               painted.as<std::uint32_t>(), page.orientation,
                                               1) != 0);
  for (const std::uint32_t colour : std::span(painted.as<std::uint32_t>(), count)) {
    *to++ = static_cast<std::byte>(TIFFGetR(colour));
    *to++ = static_cast<std::byte>(TIFFGetG(colour));
    *to++ = static_cast<std::byte>(TIFFGetB(colour));
  }
}

}  // namespace

void check_page(TiffFile& file) {
  TIFF* tiff = file.get();
  if (const std::uint16_t code = compression_of(file); TIFFIsCODECConfigured(code) == 0) {
    const std::map<int, std::string> names{
        {22610, "JPEG XR"},   {33003, "JPEG 2000"}, {33004, "JPEG 2000"},
        {33005, "JPEG 2000"}, {34712, "JPEG 2000"}, {34933, "PNG"},
        {34934, "JPEG XR"},   {50002, "JPEG XL"},   {52546, "JPEG XL"}};
    throw FileError(file.path(), "cannot read a TIFF compressed with ",
                    names.contains(code) ? names.at(code) : text("method ", code),
                    "; save it uncompressed, or with LZW, Deflate or Zstandard");
  }
  if (file.value<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) {
    throw FileError(file.path(), "cannot read several slices in one page; save a page for each");
  }
  const std::uint64_t size = file.size();
  for (std::uint32_t chunk = 0; chunk < chunk_count(tiff); ++chunk) {
    const std::uint64_t bytes = TIFFGetStrileByteCount(tiff, chunk);
    if (bytes > size || TIFFGetStrileOffset(tiff, chunk) > size - bytes) {
      throw FileError(file.path(), "the file is cut off");
    }
  }
}

void decode_page(TiffFile& file, const PageLayout& page, std::byte* to, Buffer& scratch,
                 double blank, std::uint64_t skip) {
  TIFF* tiff = file.get();
  const bool ycbcr = page.photometric == PHOTOMETRIC_YCBCR;
  const bool jpeg = compression_of(file) == COMPRESSION_JPEG && !page.is_planar();
  if (ycbcr && jpeg) {
    file.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const tmsize_t chunk_bytes = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  file.check(chunk_bytes > 0);
  if (std::cmp_not_equal(chunk_bytes, scratch.size())) {
    scratch = Buffer(chunk_bytes);
  }
  if (ycbcr && !jpeg) {
    return paint_ycbcr(file, page, scratch, to);
  }
  const Index width = page.width;
  const Index height = page.height;
  const Index columns = tiled ? file.value(TIFFTAG_TILEWIDTH, page.width) : width;
  const Index rows = file.value(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, page.height);
  const Index planes = page.is_planar() ? page.samples : 1;
  const Index samples = page.samples / planes;
  const Index row_bytes = (columns * samples * page.bits + 7) / 8;
  const Index run = samples * page.sample_bytes();
  const Index pixel = planes * run;
  file.check(columns > 0 && rows > 0 && std::min(rows, height) * row_bytes <= chunk_bytes);
  const Buffer unpacked(page.is_packed() ? std::min(columns, width) * run : 0);
  std::vector<std::byte> blank_run(run);
  visit_type(page.type().value(), [&]<class T>(T) {
    const T sample = detail::convert<T>(blank);
    for (Index at = 0; at < run; at += page.sample_bytes()) {
      std::memcpy(&blank_run[at], &sample, sizeof(T));
    }
  });

  std::uint32_t chunk = 0;
  for (Index plane = 0; plane < planes; ++plane) {
    for (Index y = 0; y < height; y += rows) {
      for (Index x = 0; x < width; x += columns, ++chunk) {
        std::byte* corner = to + (y * width + x) * pixel + plane * run;
        const Index used_rows = std::min(rows, height - y);
        const Index used_columns = std::min(columns, width - x);
        const std::size_t bytes = tiled ? chunk_bytes : used_rows * row_bytes;
        if (is_left_out(tiff, chunk)) {
          for (Index row = 0; row < used_rows; ++row) {
            copy_pixels(blank_run.data(), 0, corner + row * width * pixel, pixel, used_columns,
                        run);
          }
        } else if (!tiled && planes == 1 && !page.is_packed()) {
          decode_chunk(file, chunk, {corner, bytes}, scratch, skip);
        } else {
          decode_chunk(file, chunk, {scratch.data(), bytes}, scratch, skip);
          for (Index row = 0; row < used_rows; ++row) {
            const std::byte* from = scratch.data() + row * row_bytes;
            if (unpacked.size() > 0) {
              unpack_samples(page, from, used_columns * samples, unpacked.data());
              from = unpacked.data();
            }
            copy_pixels(from, run, corner + row * width * pixel, pixel, used_columns, run);
          }
        }
      }
    }
  }
}

}  // namespace texwarp::io
