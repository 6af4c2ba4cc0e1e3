// From the strips or tiles of a page to dense, interleaved samples.
#pragma once

#include "io/pictures/tiff/page_layout.hpp"
#include "io/pictures/tiff/tiff_file.hpp"

struct libdeflate_decompressor;

namespace texwarp::io {

/// Throws unless libtiff can decode the current page, and the file holds all its data.
void check_page(TiffFile& file);

class PageDecoder {
 public:
  /// A tile that a sparse file leaves out is `blank`.
  PageDecoder(TiffFile& file, PageLayout page, double blank);

  /// Of the current page, in its type; YCbCr becomes RGB. With `skip`, the data that lies so many
  /// bytes further on, which must not be compressed.
  void decode(std::byte* to, std::uint64_t skip);

 private:
  void decode_chunk(std::uint32_t chunk, std::span<std::byte> to, std::uint64_t skip);
  /// Into `chunk_`. Returns the number of bytes.
  std::size_t inflate(std::uint32_t chunk);
  void paint(std::byte* to);

  TiffFile& file_;
  PageLayout page_;
  std::array<std::byte, 16> blank_{};
  Buffer chunk_;
  std::shared_ptr<libdeflate_decompressor> inflater_;
};

}  // namespace texwarp::io
