#include <algorithm>

#include "io/base/grid.hpp"
#include "io/base/units.hpp"
#include "io/image/whole_image.hpp"
#include "io/pictures/pixels.hpp"
#include "io/pictures/tiff/descriptions.hpp"
#include "io/pictures/tiff/fields.hpp"
#include "io/pictures/tiff/geotiff.hpp"

namespace texwarp::io {
namespace {

// Large enough to compress well, and small enough for a reader that wants only a few rows.
constexpr Index strip_bytes = 256 << 10;

/// The input's compression if it is lossless and suits the page, and otherwise Deflate.
std::uint16_t choose_compression(const TiffOutput& output) {
  const std::uint16_t old = output.source.compression;
  const bool fax = old == COMPRESSION_CCITTFAX3 || old == COMPRESSION_CCITTFAX4;
  return old == COMPRESSION_NONE || old == COMPRESSION_PACKBITS || takes_predictor(old) ||
                 (fax && output.page.bits == 1 && output.page.samples == 1)
             ? old
             : COMPRESSION_ADOBE_DEFLATE;
}

TiffOffsets choose_offsets(const TiffOutput& output, std::size_t palette_entries) {
  // Compression can expand noisy data: LZW by half, and a fax code several times over.
  const double growth = choose_compression(output) == COMPRESSION_NONE ? 1.001
                        : output.page.bits == 1                        ? 8
                                                                       : 1.6;
  const double directory =
      1000.0 + 30.0 * output.page.samples + 6.0 * static_cast<double>(palette_entries);
  const double bytes =
      (growth * output.page.stored_bytes() + directory) * static_cast<double>(output.stack.count());
  // The rest of 4 GiB is left for metadata.
  return bytes > 4e9 ? TiffOffsets::big : TiffOffsets::classic;
}

TaggedFields choose_georeference(const ImageHeader& image, const Destination& to) {
  const auto* space = std::any_cast<TiffSpace>(&image.space.metadata);
  if (space == nullptr || !space->georeference) {
    return {};
  }
  const Geometry& grid = image.geometry();
  if (leaves_plane(grid, 2) || (grid.size[2] > 1 && std::min(grid.size[0], grid.size[1]) == 1)) {
    to.warnings.emplace_back("the georeferencing does not hold on this grid, and is left out");
    return {};
  }
  return georeference_for(*space->georeference, with_rank(grid, 2), to.warnings);
}

class TiffWriter final : public FrameWriter {
 public:
  TiffWriter(const ImageHeader& image, Recolouring recolour, const Destination& to)
      : output_(tiff_output_for(image, to)),
        recolour_(std::move(recolour)),
        metadata_(carried_metadata(output_.image)),
        georeference_(choose_georeference(image, to)),
        palette_(image.palette.empty() ? metadata_.lookup_table : image.palette),
        file_(to.staging.add(to.path), to.path, choose_offsets(output_, palette_.size())) {
    if (image.type == ElementType::uint8 || image.type == ElementType::uint16) {
      output_.page.photometric = palette_.empty() ? output_.page.photometric : PHOTOMETRIC_PALETTE;
    } else if (!palette_.empty()) {
      to.warnings.emplace_back("TIFF keeps a palette only with uint8 or uint16");
    }
    if (!image.gradients.empty()) {
      to.warnings.emplace_back("TIFF does not keep the diffusion gradients");
    }
    const Stack& stack = output_.stack;
    if (is_raw()) {
      // ImageJ and tifffile read an ImageJ stack in one piece, from where its first page starts.
      file_.reserve_for_strips(static_cast<std::uint64_t>(output_.page.stored_bytes()) *
                               stack.count());
    }
    // Frames can be written as they come only if time is the slowest axis of the pages.
    if (stack.size.t > 1 && stack.number_of({0, 0, 1}) < stack.size.z * stack.size.c) {
      expect_room(to.path, image, image.frames());
      whole_.emplace(image);
    }
  }

  void write(Buffer frames) override {
    if (recolour_) {
      frames = recolour_(frames);
    }
    if (whole_) {
      if (!whole_->put(std::move(frames))) {
        return;
      }
      frames = whole_->release();
    }
    const Stack& stack = output_.stack;
    const Index run = output_.page.samples * output_.page.sample_bytes();
    const Index slice_bytes = output_.page.size().count() * run * stack.size.c;
    const Index first_frame = pages_ / (stack.size.z * stack.size.c);
    for (const Index end = pages_ + static_cast<Index>(frames.size()) / slice_bytes * stack.size.c;
         pages_ < end; ++pages_) {
      const Plane plane = stack.plane_at(pages_);
      const Index slice = (plane.t - first_frame) * stack.size.z + plane.z;
      write_page(frames.data() + slice * slice_bytes + plane.c * run, run * stack.size.c);
    }
    if (pages_ == stack.count()) {
      file_.close();
    }
  }

 private:
  [[nodiscard]] bool is_raw() const { return choose_compression(output_) == COMPRESSION_NONE; }

  void describe_image() {
    write_tiff_metadata(file_, metadata_);
    if (output_.flavour == Flavour::imagej) {
      file_.set(TIFFTAG_IMAGEDESCRIPTION, imagej_description(output_).c_str());
      write_imagej_blocks(file_, output_);
    } else if (output_.flavour == Flavour::ome) {
      file_.set(TIFFTAG_IMAGEDESCRIPTION, ome_description(output_).c_str());
    } else if (output_.flavour == Flavour::shaped) {
      file_.set(TIFFTAG_IMAGEDESCRIPTION, shaped_description(output_).c_str());
    }
    for (const TaggedField& field : georeference_) {
      write_field(file_, field);
    }
    write_gdal_fields(file_, output_);
  }

  void describe_resolution() {
    const Calibration& calibration = *output_.calibration;
    const std::optional<double> length = millimetres_in(calibration.unit);
    // OME has its own calibration, so these fields are for other readers, which know centimetres.
    const double unit = output_.flavour == Flavour::ome && length ? 10 : length.value_or(1);
    file_.set(TIFFTAG_RESOLUTIONUNIT, unit == 10                     ? RESUNIT_CENTIMETER
                                      : unit == millimetres_per_inch ? RESUNIT_INCH
                                                                     : RESUNIT_NONE);
    file_.set(TIFFTAG_XRESOLUTION, unit / calibration.spacing[0].value());
    file_.set(TIFFTAG_YRESOLUTION, unit / calibration.spacing[1].value());
  }

  void describe_page() {
    const PageLayout& page = output_.page;
    file_.set(TIFFTAG_IMAGEWIDTH, page.width);
    file_.set(TIFFTAG_IMAGELENGTH, page.height);
    file_.set(TIFFTAG_BITSPERSAMPLE, page.bits);
    file_.set(TIFFTAG_SAMPLESPERPIXEL, page.samples);
    file_.set(TIFFTAG_SAMPLEFORMAT, page.sample_format);
    file_.set(TIFFTAG_PHOTOMETRIC, page.photometric);
    file_.set(TIFFTAG_PLANARCONFIG, page.planar_configuration);
    if (!page.extra_samples.empty()) {
      file_.set(TIFFTAG_EXTRASAMPLES, static_cast<int>(page.extra_samples.size()),
                page.extra_samples.data());
    }
    if (page.photometric == PHOTOMETRIC_PALETTE) {
      const std::size_t count = std::size_t{1} << page.bits;
      std::vector<std::uint16_t> maps(3 * count);
      for (std::size_t at = 0; at < 3 * std::min(count, palette_.size()); ++at) {
        maps[at % 3 * count + at / 3] = palette_[at / 3][at % 3];
      }
      file_.set(TIFFTAG_COLORMAP, maps.data(), &maps[count], &maps[2 * count]);
    }
    const std::uint16_t compression = choose_compression(output_);
    file_.set(TIFFTAG_COMPRESSION, compression);
    if (takes_predictor(compression) && output_.source.predictor != PREDICTOR_NONE &&
        !page.is_packed() && !page.is_complex() &&
        is_integer(output_.image.type) == (output_.source.predictor == PREDICTOR_HORIZONTAL)) {
      file_.set(TIFFTAG_PREDICTOR, output_.source.predictor);
    }
    if (output_.calibration) {
      describe_resolution();
    }
  }

  /// `step` is the bytes from one pixel to the next.
  void write_page(const std::byte* pixels, Index step) {
    if (pages_ == 0) {
      describe_image();
    }
    describe_page();
    const PageLayout& page = output_.page;
    const Index width = page.width;
    const Index planes = page.is_planar() ? page.samples : 1;
    const Index samples = page.samples / planes;
    const Index run = samples * page.sample_bytes();
    const Index row_bytes = (width * samples * page.bits + 7) / 8;
    const Index rows = output_.flavour == Flavour::imagej && is_raw()
                           ? page.height
                           : std::clamp<Index>(strip_bytes / row_bytes, 1, page.height);
    file_.set(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(rows));

    const Buffer strip(rows * row_bytes);
    const Buffer unpacked(page.is_packed() ? width * run : 0);
    std::uint32_t number = 0;
    for (Index plane = 0; plane < planes; ++plane) {
      for (Index y = 0; y < page.height; y += rows) {
        const Index count = std::min<Index>(rows, page.height - y);
        for (Index row = 0; row < count; ++row) {
          std::byte* to = strip.data() + row * row_bytes;
          copy_pixels(pixels + (y + row) * width * step + plane * run, step,
                      unpacked.size() > 0 ? unpacked.data() : to, run, width, run);
          if (unpacked.size() > 0) {
            pack_samples(page, unpacked.data(), width * samples, to);
          }
        }
        file_.write_strip(number++, {strip.data(), static_cast<std::size_t>(count * row_bytes)});
      }
    }
    file_.check(TIFFWriteDirectory(file_.get()) != 0);
  }

  TiffOutput output_;
  Recolouring recolour_;
  PictureMetadata metadata_;
  TaggedFields georeference_;
  std::vector<PaletteEntry> palette_;
  TiffFile file_;
  std::optional<FrameSink> whole_;
  /// The number of pages written so far.
  Index pages_ = 0;
};

}  // namespace

std::unique_ptr<FrameWriter> create_tiff(const ImageHeader& header, const Destination& to) {
  if (is_opaque(header.palette) ||
      (header.type != ElementType::uint8 && header.type != ElementType::uint16)) {
    return std::make_unique<TiffWriter>(header, nullptr, to);
  }
  // A TIFF palette has no alpha, so expand to RGBA to keep transparent pixels hidden.
  ImageHeader colours = header;
  colours.palette.clear();
  set_channels(colours, 4);
  return std::make_unique<TiffWriter>(
      colours, from_palette(header.palette, header.type, 4, header.type), to);
}

}  // namespace texwarp::io
