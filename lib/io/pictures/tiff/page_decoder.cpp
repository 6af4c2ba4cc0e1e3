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

PageDecoder::PageDecoder(TiffFile& file, PageLayout page, double blank)
    : file_(file),
      page_(std::move(page)),
      inflater_(libdeflate_alloc_decompressor(), libdeflate_free_decompressor) {
  if (!inflater_) {
    throw std::bad_alloc();
  }
  visit_type(page_.type().value(), [&]<class T>(T) {
    const T sample = detail::convert<T>(blank);
    std::memcpy(blank_.data(), &sample, sizeof(T));
  });
}

void PageDecoder::decode(std::byte* to, std::uint64_t skip) {
  TIFF* tiff = file_.get();
  const bool ycbcr = page_.photometric == PHOTOMETRIC_YCBCR;
  const bool jpeg = compression_of(file_) == COMPRESSION_JPEG && !page_.is_planar();
  if (ycbcr && jpeg) {
    file_.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const tmsize_t chunk_bytes = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  file_.check(chunk_bytes > 0);
  if (std::cmp_not_equal(chunk_bytes, chunk_.size())) {
    chunk_ = Buffer(chunk_bytes);
  }
  if (ycbcr && !jpeg) {
    return paint(to);
  }
  const Index width = page_.width;
  const Index height = page_.height;
  const Index columns = tiled ? file_.value(TIFFTAG_TILEWIDTH, page_.width) : width;
  const Index rows = file_.value(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, page_.height);
  const Index planes = page_.is_planar() ? page_.samples : 1;
  const Index samples = page_.samples / planes;
  const Index row_bytes = (columns * samples * page_.bits + 7) / 8;
  const Index run = samples * page_.sample_bytes();
  const Index pixel = planes * run;
  file_.check(columns > 0 && rows > 0 && std::min(rows, height) * row_bytes <= chunk_bytes);
  const Buffer unpacked(page_.is_packed() ? std::min(columns, width) * run : 0);

  std::uint32_t chunk = 0;
  for (Index plane = 0; plane < planes; ++plane) {
    for (Index y = 0; y < height; y += rows) {
      for (Index x = 0; x < width; x += columns, ++chunk) {
        std::byte* corner = to + (y * width + x) * pixel + plane * run;
        const Index used_rows = std::min(rows, height - y);
        const Index used_columns = std::min(columns, width - x);
        const std::size_t bytes = tiled ? chunk_bytes : used_rows * row_bytes;
        if (is_left_out(tiff, chunk)) {
          for (Index at = 0; at < used_rows * samples; ++at) {
            copy_pixels(blank_.data(), 0,
                        corner + at / samples * width * pixel + at % samples * (run / samples),
                        pixel, used_columns, run / samples);
          }
        } else if (!tiled && planes == 1 && !page_.is_packed()) {
          decode_chunk(chunk, {corner, bytes}, skip);
        } else {
          decode_chunk(chunk, {chunk_.data(), bytes}, skip);
          for (Index row = 0; row < used_rows; ++row) {
            const std::byte* from = chunk_.data() + row * row_bytes;
            if (unpacked.size() > 0) {
              unpack_samples(page_, from, used_columns * samples, unpacked.data());
              from = unpacked.data();
            }
            copy_pixels(from, run, corner + row * width * pixel, pixel, used_columns, run);
          }
        }
      }
    }
  }
}

void PageDecoder::decode_chunk(std::uint32_t chunk, std::span<std::byte> to, std::uint64_t skip) {
  TIFF* tiff = file_.get();
  if (skip > 0) {
    const Buffer stored(to.size());
    file_.read_at(TIFFGetStrileOffset(tiff, chunk) + skip, {stored.data(), stored.size()});
    return file_.check_decoded(TIFFReadFromUserBuffer(tiff, chunk, stored.data(), std::ssize(to),
                                                      to.data(), std::ssize(to)) != 0);
  }
  if (is_deflated(file_)) {
    file_.check(inflate(chunk) >= to.size());
    if (file_.value<std::uint16_t>(TIFFTAG_PREDICTOR, PREDICTOR_NONE) == PREDICTOR_NONE &&
        (TIFFIsByteSwapped(tiff) == 0 || page_.bits <= 8)) {
      std::memmove(to.data(), chunk_.data(), to.size());
      return;
    }
  }
  // Without compression libtiff would read on into whatever follows.
  file_.check(compression_of(file_) != COMPRESSION_NONE ||
              TIFFGetStrileByteCount(tiff, chunk) >= to.size());
  const auto read = TIFFIsTiled(tiff) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  file_.check_decoded(read(tiff, chunk, to.data(), std::ssize(to)) == std::ssize(to));
}

// libtiff stops when its buffer is full, so damage that lengthens the data would escape the
// checksum.
std::size_t PageDecoder::inflate(std::uint32_t chunk) {
  const Buffer stored(TIFFGetStrileByteCount(file_.get(), chunk));
  file_.read_at(TIFFGetStrileOffset(file_.get(), chunk), {stored.data(), stored.size()});
  if (file_.value<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB) {
    TIFFReverseBits(stored.as<std::uint8_t>(), static_cast<tmsize_t>(stored.size()));
  }
  std::size_t bytes = 0;
  if (libdeflate_zlib_decompress(inflater_.get(), stored.data(), stored.size(), chunk_.data(),
                                 chunk_.size(), &bytes) != LIBDEFLATE_SUCCESS) {
    throw FileError(file_.path(), "the compressed data is damaged");
  }
  return bytes;
}

// Only libtiff's painter of RGBA knows subsampled YCbCr.
void PageDecoder::paint(std::byte* to) {
  TIFF* tiff = file_.get();
  for (std::uint32_t chunk = 0; is_deflated(file_) && chunk < chunk_count(tiff); ++chunk) {
    inflate(chunk);
  }
  const Index count = page_.size().count();
  const Buffer painted(count * sizeof(std::uint32_t));
  // Asked for the file's own orientation, it mirrors nothing.
  file_.check_decoded(TIFFReadRGBAImageOriented(tiff, page_.width, page_.height,
                                                painted.as<std::uint32_t>(), page_.orientation,
                                                1) != 0);
  for (const std::uint32_t colour : std::span(painted.as<std::uint32_t>(), count)) {
    *to++ = static_cast<std::byte>(TIFFGetR(colour));
    *to++ = static_cast<std::byte>(TIFFGetG(colour));
    *to++ = static_cast<std::byte>(TIFFGetB(colour));
  }
}

}  // namespace texwarp::io
