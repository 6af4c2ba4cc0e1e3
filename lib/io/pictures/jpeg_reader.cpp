#include <cstdio>
// jpeglib.h needs FILE, and jerror.h the version that jpeglib.h defines.
#include <jpeglib.h>
//
#include <jerror.h>

#include <array>

#include "io/base/memory.hpp"
#include "io/files/file.hpp"
#include "io/pictures/colours.hpp"
#include "io/pictures/jpeg.hpp"
#include "io/pictures/picture_shape.hpp"

namespace texwarp::io {
namespace {

// Encoders write about ten scans. Each costs a pass over the picture, even if it is tiny.
constexpr int most_jpeg_scans = 500;

PictureMetadata read_jpeg_metadata(jpeg_decompress_struct& jpeg) {
  PictureMetadata metadata{.size = {jpeg.image_width, jpeg.image_height}};
  for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view bytes(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (marker->marker == JPEG_COM) {
      metadata.texts.push_back({"Comment", std::string(bytes)});
    } else if (bytes.starts_with(exif_signature) && metadata.exif.empty()) {
      metadata.exif = parse_exif(bytes);
    } else if (bytes.starts_with(jpeg_xmp_signature)) {
      metadata.xmp = bytes.substr(jpeg_xmp_signature.size());
    }
  }
  JOCTET* profile = nullptr;
  if (unsigned size = 0; jpeg_read_icc_profile(&jpeg, &profile, &size) != 0) {
    const Owned<void> owner(profile, std::free);
    metadata.profile.assign(profile, profile + size);
  }
  return metadata;
}

class JpegReader final : public ImageReader {
 public:
  JpegReader(const std::filesystem::path& path, Reading reading)
      : path_(path), bytes_(InputFile(path).read_rest()) {
    errors_.error_exit = fail;
    errors_.emit_message = warn;
    jpeg_create_decompress(&jpeg_);
    jpeg_.progress = &progress_;
    jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size());
    for (const int marker : {JPEG_APP0 + 1, JPEG_APP0 + 2, JPEG_COM}) {
      jpeg_save_markers(&jpeg_, marker, 0xffff);
    }
    jpeg_read_header(&jpeg_, TRUE);
    if (jpeg_.out_color_space == JCS_UNKNOWN) {
      throw FileError(path, "cannot read a JPEG of ", jpeg_.num_components, " channels");
    }
    PictureMetadata metadata = read_jpeg_metadata(jpeg_);
    set_channels(header_, jpeg_.num_components == 1 ? 1 : 3);
    if (jpeg_.out_color_space == JCS_CMYK) {
      recolour_ = from_cmyk(metadata.profile, header_.type, 4, BarePaper::greatest);
    }
    Space& space = header_.space;
    space.geometry.size = metadata.size;
    space.scale = Scale::none;
    if (reading == Reading::own) {
      set_resolution(space, metadata.exif.image);
    }
    if (jpeg_.density_unit == jfif_inch || jpeg_.density_unit == jfif_centimetre) {
      set_resolution(space, jpeg_.X_density, jpeg_.Y_density,
                     jpeg_.density_unit == jfif_inch ? millimetres_per_inch : 10);
    }
    orientation_ = attach_metadata(std::move(metadata), reading, header_);
  }

  Buffer read(Index /*count*/) override {
    expect_room(path_, header_, 1);
    const Size stored{jpeg_.image_width, jpeg_.image_height};
    const std::size_t row_bytes = stored[0] * jpeg_.num_components;
    if (jpeg_has_multiple_scans(&jpeg_) != 0) {
      // libjpeg then holds all coefficients, at two bytes each.
      expect_memory(3.0 * static_cast<double>(row_bytes * stored[1]),
                    text(path_.string(), ": decoding ", header_.summary()));
    }
    jpeg_start_decompress(&jpeg_);
    Buffer pixels(row_bytes * stored[1]);
    while (jpeg_.output_scanline < jpeg_.output_height) {
      JSAMPROW row = pixels.as<JSAMPLE>() + jpeg_.output_scanline * row_bytes;
      jpeg_read_scanlines(&jpeg_, &row, 1);
    }
    jpeg_finish_decompress(&jpeg_);
    return orientation_.upright(recolour_ ? recolour_(pixels) : std::move(pixels), stored);
  }

 private:
  static const JpegReader& of(j_common_ptr common) {
    return *static_cast<JpegReader*>(common->client_data);
  }
  static void fail(j_common_ptr common) {
    const int code = common->err->msg_code;
    if (code == JWRN_JPEG_EOF) {
      throw FileError(of(common).path_, "the file is cut off");
    }
    std::array<char, JMSG_LENGTH_MAX> cause{};
    common->err->format_message(common, cause.data());
    const bool whole =
        code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED || code == JERR_OUT_OF_MEMORY;
    throw FileError(of(common).path_, whole ? "cannot decode it (" : "the file is damaged (",
                    cause.data(), ")");
  }
  // After a warning libjpeg continues, and fills missing pixels with grey. So warnings are errors,
  // except for those that lose no pixels.
  static void warn(j_common_ptr common, int level) {
    const int code = common->err->msg_code;
    const bool harmless =
        code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL || code == JWRN_BOGUS_ICC ||
        (code == JWRN_EXTRANEOUS_DATA &&
         (of(common).jpeg_.input_scan_number == 0 || of(common).skipped_padding()));
    if (level < 0 && !harmless) {
      fail(common);
    }
  }
  /// Whether the extraneous bytes were zeros, with which cameras pad a scan. If the run of zeros
  /// began well before them, it was decoded as pixel data, and so the scan is damaged.
  [[nodiscard]] bool skipped_padding() const {
    constexpr std::size_t read_ahead = 8;
    const std::string_view before(bytes_.data(), bytes_.size() - jpeg_.src->bytes_in_buffer);
    const std::size_t zeros = before.size() - (before.find_last_not_of('\0') + 1);
    const auto skipped = static_cast<std::size_t>(errors_.msg_parm.i[0]);
    return zeros >= skipped && zeros <= skipped + read_ahead;
  }
  static void count_scans(j_common_ptr common) {
    if (of(common).jpeg_.input_scan_number > most_jpeg_scans) {
      throw FileError(of(common).path_, "it has more than ", most_jpeg_scans, " scans");
    }
  }

  std::filesystem::path path_;
  std::string bytes_;
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{.progress_monitor = count_scans};
  jpeg_decompress_struct jpeg_{.err = jpeg_std_error(&errors_), .client_data = this};
  Owned<jpeg_decompress_struct> owner_{&jpeg_, jpeg_destroy_decompress};
  Recolouring recolour_;
  PictureOrientation orientation_;
};

}  // namespace

const Format jpeg_format{.name = "JPEG",
                         .extensions = ".jpg .jpeg",
                         .signatures = "\xff\xd8\xff",
                         .types = "uint8",
                         .is_for_viewing = true,
                         .open = open_picture<JpegReader>,
                         .create = create_jpeg};

}  // namespace texwarp::io
