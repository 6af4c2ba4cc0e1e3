// JPEG and JPEG-LS, through DCMTK's decoders.
#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcpixseq.h>
#include <dcmtk/dcmdata/dcpxitem.h>
#include <dcmtk/dcmjpeg/djcparam.h>
#include <dcmtk/dcmjpeg/djdijg12.h>
#include <dcmtk/dcmjpeg/djdijg16.h>
#include <dcmtk/dcmjpeg/djdijg8.h>
#include <dcmtk/dcmjpls/djcodecd.h>
#include <dcmtk/dcmjpls/djcparam.h>

#include <optional>
#include <string_view>

#include "io/dicom/file/dicom_file.hpp"
#include "io/dicom/pixels/codecs.hpp"

namespace texwarp::io::dicom {
namespace {

enum class JpegProcess { lossy, lossless, ls };

struct JpegHeader : StreamHeader {
  JpegProcess process = JpegProcess::lossy;
  /// Set if the stream identifies its colour space, which then overrides the DICOM tags.
  std::optional<Colours> colours;
};

// Parsed here because DCMTK has a decoder for each precision, and none reports the image's size.
JpegHeader read_jpeg_header(Stream stream) {
  const auto two_bytes = [&](std::size_t at) { return stream[at] * 256 + stream[at + 1]; };
  const auto holds = [&](std::size_t at, std::string_view word) {
    return at + word.size() <= stream.size() && std::equal(word.begin(), word.end(), &stream[at]);
  };
  bool is_jfif = false;
  for (std::size_t at = 2; at + 10 <= stream.size();) {
    const int marker = stream[at + 1];
    if (stream[at] != 0xff || marker == 0xff) {
      ++at;
      continue;
    }
    is_jfif = is_jfif || (marker == 0xe0 && holds(at + 4, "JFIF"));
    if ((marker >= 0xc0 && marker <= 0xc3) || marker == 0xf7) {
      JpegHeader header{{two_bytes(at + 7), two_bytes(at + 5), stream[at + 9], stream[at + 4]}};
      if (marker >= 0xc3) {
        header.process = marker == 0xc3 ? JpegProcess::lossless : JpegProcess::ls;
      } else if (header.channels == 3 && holds(at + 10, "R")) {
        header.colours = Colours::rgb;
      } else if (header.channels == 3 && is_jfif) {
        header.colours = Colours::ybr;
      }
      return header;
    }
    at += 2 + two_bytes(at + 2);
  }
  throw CodecError("the JPEG stream has no frame header");
}

template <class Decoder>
OFCondition decode_with(Stream stream, Samples& samples) {
  const DJCodecParameter unconverted(ECC_lossyYCbCr, EDC_never, EUC_never, EPC_default);
  Decoder decoder(unconverted, false);
  const OFCondition ready = decoder.init();
  return ready.bad() ? ready
                     : decoder.decode(stream.data(), stream.size(), samples.bytes.as<Uint8>(),
                                      samples.bytes.size(), false);
}

// DCMTK's JPEG-LS decoder works only on a data set, so wrap the frame in one.
OFCondition decode_ls(Stream stream, Samples& samples) {
  const Layout& layout = samples.layout;
  DcmDataset tags;
  tags.putAndInsertUint16(DCM_Columns, layout.columns);
  tags.putAndInsertUint16(DCM_Rows, layout.rows);
  tags.putAndInsertUint16(DCM_SamplesPerPixel, layout.channels());
  tags.putAndInsertUint16(DCM_BitsAllocated, layout.bits_allocated);
  tags.putAndInsertUint16(DCM_BitsStored, layout.bits_allocated);
  tags.putAndInsertUint16(DCM_HighBit, layout.bits_allocated - 1);
  tags.putAndInsertString(DCM_PhotometricInterpretation,
                          layout.channels() > 1 ? "RGB" : "MONOCHROME2");
  DcmPixelSequence fragments(DCM_PixelSequenceTag);
  fragments.insert(new DcmPixelItem(DCM_PixelItemTag));
  auto fragment = std::make_unique<DcmPixelItem>(DCM_PixelItemTag);
  fragment->putUint8Array(stream.data(), stream.size());
  fragments.insert(fragment.release());

  const DJLSCodecParameter interleaved(EJLSUC_never, EJLSPC_colorByPixel);
  Uint32 first_fragment = 1;
  OFString model;
  return DJLSLosslessDecoder().decodeFrame(nullptr, &fragments, &interleaved, &tags, 0,
                                           first_fragment, samples.bytes.data(),
                                           samples.bytes.size(), model);
}

}  // namespace

Samples decode_jpeg(Stream stream, const Layout& declared) {
  const JpegHeader header = read_jpeg_header(stream);
  Samples samples = room_for(header, declared);
  Layout& layout = samples.layout;
  if (header.colours && layout.colours != Colours::ybr_partial) {
    layout.colours = *header.colours;
  }
  // A lossy value may overshoot the stored bits, and must not wrap around.
  if (header.process == JpegProcess::lossy && layout.number == Number::unsigned_integer &&
      layout.low_bit == 0) {
    layout.bits_stored = header.precision;
  }

  take_jpeg_complaints();
  const OFCondition result =
      header.process == JpegProcess::ls ? decode_ls(stream, samples)
      : header.precision <= 8           ? decode_with<DJDecompressIJG8Bit>(stream, samples)
      : header.precision <= 12          ? decode_with<DJDecompressIJG12Bit>(stream, samples)
                                        : decode_with<DJDecompressIJG16Bit>(stream, samples);
  if (result.bad()) {
    throw CodecError(result == EJ_Suspension ? "the JPEG stream is cut off" : result.text());
  }
  // On corrupt data the decoder only warns, and invents the remaining pixels. Extraneous bytes in a
  // lossy frame are accepted, because hardware encoders often pad.
  for (const std::string& line : take_jpeg_complaints()) {
    const bool is_padding =
        header.process == JpegProcess::lossy && line.find("extraneous") != std::string::npos;
    if (!is_padding) {
      throw CodecError(line);
    }
  }
  return samples;
}

}  // namespace texwarp::io::dicom
