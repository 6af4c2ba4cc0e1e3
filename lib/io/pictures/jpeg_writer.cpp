#include <cstdio>
// jpeglib.h needs FILE.
#include <jpeglib.h>

#include <array>
#include <cmath>

#include "io/files/file.hpp"
#include "io/pictures/jpeg.hpp"
#include "io/pictures/picture_metadata.hpp"
#include "io/pictures/picture_shape.hpp"

namespace texwarp::io {
namespace {

constexpr int jpeg_quality = 95;
constexpr std::size_t longest_jpeg_segment = 65533;
constexpr std::size_t longest_jpeg_profile = 255 * (longest_jpeg_segment - 14);

[[noreturn]] void fail_jpeg_write(j_common_ptr common) {
  std::array<char, JMSG_LENGTH_MAX> cause{};
  common->err->format_message(common, cause.data());
  throw FileError(*static_cast<std::filesystem::path*>(common->client_data),
                  "cannot write: ", cause.data());
}

/// JFIF stores a resolution as whole numbers of pixels per inch or per centimetre.
struct JfifDensity {
  int unit = 0;
  std::array<double, 2> pixels{1, 1};
};

/// Uses the unit with the smaller rounding error, or no unit if neither can hold the spacing.
JfifDensity jfif_density(const Vector& spacing) {
  JfifDensity best;
  double least_error = INFINITY;
  for (const int unit : {jfif_inch, jfif_centimetre}) {
    const double length = unit == jfif_inch ? millimetres_per_inch : 10;
    JfifDensity density{unit};
    double error = 0;
    for (int axis = 0; axis < 2; ++axis) {
      const double pixels = density.pixels[axis] = std::round(length / spacing[axis]);
      error += pixels >= 1 && pixels <= UINT16_MAX ? std::abs(pixels * spacing[axis] / length - 1)
                                                   : INFINITY;
    }
    // Prefer inches unless centimetres are better by more than a PNG resolution's rounding error.
    if (error < least_error - 1e-3) {
      best = density;
      least_error = error;
    }
  }
  return best;
}

class JpegWriter final : public FrameWriter {
 public:
  JpegWriter(const ImageHeader& image, const Destination& to)
      : header_(single_picture(image, JPEG_MAX_DIMENSION, jpeg_format, to)),
        shown_(to.path),
        file_(to.staging.add(to.path), to.path) {
    if (header_.alpha != Alpha::none) {
      throw FileError(to.path, "JPEG cannot hold transparency; write .png or .tif");
    }
    if (header_.channels != 1 && header_.channels != 3) {
      refuse_shape(image, jpeg_format, to);
    }
    if (header_.content == Content::labels) {
      throw FileError(to.path, "JPEG's compression would change the labels; write .png");
    }
    if (header_.space.scale != Scale::none) {
      density_ = jfif_density(header_.geometry().spacing);
      if (density_.unit == 0 && header_.space.scale == Scale::physical) {
        to.warnings.emplace_back("JPEG cannot hold this spacing; .png and .tif can");
      }
    }
    const PictureMetadata metadata = carried_metadata(header_);
    const auto fits = [&](const std::string& bytes, std::size_t most, const char* what) {
      if (bytes.size() > most) {
        to.warnings.push_back(text("its ", what, " is too long for JPEG, and is left out"));
      }
      return bytes.size() <= most;
    };
    const auto add = [&](int marker, const std::string& bytes, const char* what) {
      if (fits(bytes, longest_jpeg_segment, what)) {
        segments_.emplace_back(marker, bytes);
      }
    };
    if (!metadata.exif.empty()) {
      add(JPEG_APP0 + 1, std::string(exif_signature) + exif_block(metadata.exif), "EXIF");
    }
    if (!metadata.xmp.empty()) {
      add(JPEG_APP0 + 1, std::string(jpeg_xmp_signature) + metadata.xmp, "XMP");
    }
    for (const PictureText& entry : metadata.texts) {
      if (entry.key == "Comment") {
        add(JPEG_COM, entry.value, "comment");
      }
    }
    if (fits(metadata.profile, longest_jpeg_profile, "colour profile")) {
      profile_ = metadata.profile;
    }
  }

  void write(Buffer pixels) override {
    jpeg_error_mgr errors{};
    jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors), .client_data = &shown_};
    errors.error_exit = fail_jpeg_write;
    errors.emit_message = [](j_common_ptr, int) {};
    jpeg_create_compress(&jpeg);
    const Owned<jpeg_compress_struct> codec(&jpeg, jpeg_destroy_compress);
    JOCTET* encoded = nullptr;
    unsigned long size = 0;
    jpeg_mem_dest(&jpeg, &encoded, &size);
    jpeg.image_width = header_.geometry().size[0];
    jpeg.image_height = header_.geometry().size[1];
    jpeg.input_components = static_cast<int>(header_.channels);
    jpeg.in_color_space = header_.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, jpeg_quality, TRUE);
    jpeg_simple_progression(&jpeg);
    jpeg.density_unit = density_.unit;
    jpeg.X_density = static_cast<UINT16>(density_.pixels[0]);
    jpeg.Y_density = static_cast<UINT16>(density_.pixels[1]);
    jpeg_start_compress(&jpeg, TRUE);
    for (const auto& [marker, bytes] : segments_) {
      jpeg_write_marker(&jpeg, marker, reinterpret_cast<const JOCTET*>(bytes.data()), bytes.size());
    }
    if (!profile_.empty()) {
      jpeg_write_icc_profile(&jpeg, reinterpret_cast<const JOCTET*>(profile_.data()),
                             profile_.size());
    }
    const std::size_t row_bytes = header_.channels * jpeg.image_width;
    while (jpeg.next_scanline < jpeg.image_height) {
      JSAMPROW row = pixels.as<JSAMPLE>() + jpeg.next_scanline * row_bytes;
      jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    const Owned<void> owner(encoded, std::free);
    file_.write(std::as_bytes(std::span(encoded, size)));
    file_.close();
  }

 private:
  ImageHeader header_;
  std::filesystem::path shown_;
  OutputFile file_;
  JfifDensity density_;
  std::vector<std::pair<int, std::string>> segments_;
  std::string profile_;
};

}  // namespace

std::unique_ptr<FrameWriter> create_jpeg(const ImageHeader& header, const Destination& to) {
  return std::make_unique<JpegWriter>(header, to);
}

}  // namespace texwarp::io
