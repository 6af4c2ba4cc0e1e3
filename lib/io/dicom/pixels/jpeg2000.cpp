// JPEG 2000, through OpenJPEG.
#include <openjpeg.h>

#include <algorithm>
#include <sstream>

#include "io/base/owned.hpp"
#include "io/base/words.hpp"
#include "io/dicom/pixels/codecs.hpp"

namespace texwarp::io::dicom {
namespace {

Owned<opj_stream_t> open_stream(std::stringbuf& bytes) {
  constexpr std::size_t buffer_bytes = 1U << 16U;
  auto stream = owned(opj_stream_create(buffer_bytes, OPJ_TRUE), opj_stream_destroy);
  opj_stream_set_user_data(stream.get(), &bytes, nullptr);
  opj_stream_set_user_data_length(stream.get(), bytes.view().size());
  opj_stream_set_read_function(stream.get(), [](void* to, OPJ_SIZE_T wanted, void* from) {
    const auto count = static_cast<std::stringbuf*>(from)->sgetn(static_cast<char*>(to), wanted);
    return static_cast<OPJ_SIZE_T>(count > 0 ? count : -1);
  });
  opj_stream_set_seek_function(stream.get(), [](OPJ_OFF_T to, void* in) -> OPJ_BOOL {
    return static_cast<std::stringbuf*>(in)->pubseekpos(to, std::ios::in) >= 0;
  });
  opj_stream_set_skip_function(stream.get(), [](OPJ_OFF_T count, void* in) -> OPJ_OFF_T {
    const auto at =
        static_cast<std::stringbuf*>(in)->pubseekoff(count, std::ios::cur, std::ios::in);
    return at >= 0 ? count : -1;
  });
  return stream;
}

void keep_first_error(const char* message, void* kept) {
  if (auto& first = *static_cast<std::string*>(kept); first.empty()) {
    first = trimmed(message);
  }
}

bool undoes_colour_transform(opj_codec_t* codec) {
  opj_codestream_info_v2_t* info = opj_get_cstr_info(codec);
  const bool undoes = info != nullptr && info->m_default_tile_info.mct != 0;
  opj_destroy_cstr_info(&info);
  return undoes;
}

template <class Word>
void interleave(const opj_image_t& image, Samples& samples) {
  const Layout& layout = samples.layout;
  const Index channels = layout.channels();
  for (Index channel = 0; channel < channels; ++channel) {
    const opj_image_comp_t& plane = image.comps[channel];
    if (plane.data == nullptr || plane.w == 0 || plane.h == 0) {
      throw CodecError("a JPEG 2000 component is missing");
    }
    Word* to = samples.bytes.as<Word>() + channel;
    for (OPJ_UINT32 y = 0; y < layout.rows; ++y) {
      const OPJ_INT32* row = plane.data + Index{std::min(y / plane.dy, plane.h - 1)} * plane.w;
      for (OPJ_UINT32 x = 0; x < layout.columns; ++x, to += channels) {
        *to = static_cast<Word>(row[std::min(x / plane.dx, plane.w - 1)]);
      }
    }
  }
}

}  // namespace

Samples decode_jpeg2000(Stream stream, const Layout& declared) {
  // The standard forbids the JP2 wrapper, whose first byte is 0, but some writers keep it.
  const bool is_wrapped = !stream.empty() && stream[0] == 0;
  std::stringbuf bytes(std::string(stream.begin(), stream.end()), std::ios::in);
  std::string error;
  const Owned<opj_stream_t> input = open_stream(bytes);
  const Owned<opj_codec_t> codec(opj_create_decompress(is_wrapped ? OPJ_CODEC_JP2 : OPJ_CODEC_J2K),
                                 opj_destroy_codec);
  const auto expect = [&](OPJ_BOOL done) {
    if (done == OPJ_FALSE) {
      throw CodecError(error.empty() ? "the JPEG 2000 stream is not valid" : error);
    }
  };
  opj_set_error_handler(codec.get(), keep_first_error, &error);
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  parameters.flags |= OPJ_DPARAMETERS_IGNORE_PCLR_CMAP_CDEF_FLAG;
  expect(opj_setup_decoder(codec.get(), &parameters));
  opj_image_t* made = nullptr;
  const OPJ_BOOL has_header = opj_read_header(input.get(), codec.get(), &made);
  const Owned<opj_image_t> image(made, opj_image_destroy);
  expect(has_header);

  const auto precision = static_cast<int>(image->comps[0].prec);
  Samples samples = room_for(
      {image->x1 - image->x0, image->y1 - image->y0, image->numcomps, precision}, declared);
  Layout& layout = samples.layout;
  // Use the stream's precision, unless the stream and the tags disagree on whether values are
  // signed. In that case the stored bits are read as the tags say.
  if (layout.low_bit == 0 &&
      (image->comps[0].sgnd != 0) == (layout.number == Number::signed_integer)) {
    layout.bits_stored = precision;
  }
  if (layout.channels() > 1 && undoes_colour_transform(codec.get())) {
    layout.colours = Colours::rgb;
  }

  expect(opj_decode(codec.get(), input.get(), image.get()));
  expect(opj_end_decompress(codec.get(), input.get()));
  if (layout.bits_allocated == 8) {
    interleave<std::uint8_t>(*image, samples);
  } else if (layout.bits_allocated == 16) {
    interleave<std::uint16_t>(*image, samples);
  } else {
    interleave<std::uint32_t>(*image, samples);
  }
  return samples;
}

}  // namespace texwarp::io::dicom
