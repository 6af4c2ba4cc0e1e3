// Decodes an RLE frame one segment at a time, with DCMTK's run decoder. DCMTK's codec for whole
// frames is not used, because it invents the samples that a short stream lacks.
#include <dcmtk/dcmdata/dcrledec.h>

#include <array>
#include <cstring>

#include "io/dicom/pixels/codecs.hpp"

namespace texwarp::io::dicom {

Samples decode_rle(Stream stream, const Layout& declared) {
  Samples samples = room_for(
      {declared.columns, declared.rows, declared.channels(), declared.bits_allocated}, declared);
  const std::size_t width = samples.layout.bits_allocated / 8;
  const std::size_t segments = width * declared.channels();
  const std::size_t pixels = declared.columns * declared.rows;

  // The number of segments, and where each starts.
  std::array<std::uint32_t, 16> table{};
  if (stream.size() >= sizeof table) {
    std::memcpy(table.data(), stream.data(), sizeof table);
  }
  if (table[0] != segments) {
    throw CodecError("the RLE header has the wrong number of segments");
  }
  table[segments + 1] = stream.size();

  // Some encoders pad a segment before they compress it.
  DcmRLEDecoder decoder(pixels + 1);
  for (std::size_t segment = 0; segment < segments; ++segment) {
    const std::size_t start = table[segment + 1];
    const std::size_t end = table[segment + 2];
    decoder.clear();
    if (sizeof table <= start && start < end && end <= stream.size()) {
      decoder.decompress(&stream[start], end - start);
    }
    if (decoder.size() < pixels || decoder.fail()) {
      throw CodecError("an RLE segment has the wrong length");
    }
    // A segment holds one byte of every sample of one channel, the most significant byte first.
    const auto* from = static_cast<const std::byte*>(decoder.getOutputBuffer());
    std::byte* to = samples.bytes.data() + segment / width * width + (width - 1 - segment % width);
    for (std::size_t i = 0; i < pixels; ++i) {
      to[i * segments] = from[i];
    }
  }
  return samples;
}

}  // namespace texwarp::io::dicom
