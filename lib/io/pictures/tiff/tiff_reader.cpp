#include <cmath>
#include <utility>

#include "io/base/units.hpp"
#include "io/pictures/picture_shape.hpp"
#include "io/pictures/tiff/descriptions.hpp"
#include "io/pictures/tiff/fields.hpp"
#include "io/pictures/tiff/geotiff.hpp"
#include "io/pictures/tiff/page_colours.hpp"
#include "io/pictures/tiff/page_decoder.hpp"

namespace texwarp::io {
namespace {

// In millimetres. No scanner or printer reaches 10,000 dpi, so a finer spacing is a microscope's.
constexpr double finest_print = millimetres_per_inch / 10000;
// MetaMorph's field with an entry for each plane. All their data follows the first page's.
constexpr std::uint32_t metamorph_planes_tag = 33629;

class TiffReader final : public ImageReader {
 public:
  TiffReader(const std::filesystem::path& path, Reading reading)
      : file_(path), pages_(Pages::of(file_)), stack_{{pages_.count(), 1, 1}} {
    recolour_ = describe_samples(file_, pages_.layout, reading, header_);
    header_.space.scale = Scale::none;
    if (const auto unit = file_.value<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
        unit != RESUNIT_NONE) {
      set_resolution(header_.space, file_.value<float>(TIFFTAG_XRESOLUTION),
                     file_.value<float>(TIFFTAG_YRESOLUTION),
                     unit == RESUNIT_INCH ? millimetres_per_inch : 10);
    }
    if (reading == Reading::itk) {
      set_size();
      reduce_to_itk(header_);
    } else {
      read_meaning();
    }
  }

  Buffer read(Index count) override {
    expect_room(file_.path(), header_, count);
    Buffer frames(header_.bytes(count));
    const Index pixels = pages_.layout.size().count();
    const Index run = header_.channels / stack_.size.c * static_cast<Index>(size_of(header_.type));
    const Index step = run * stack_.size.c;
    const bool direct = stack_.size.c == 1 && planes_in_page_ == 1 && !recolour_ && !has_mask_ &&
                        orientation_.is_upright();
    std::byte* slice = frames.data();
    for (const Index end = next_frame_ + count; next_frame_ < end; ++next_frame_) {
      for (Index z = 0; z < stack_.size.z; ++z, slice += pixels * step) {
        for (Index c = 0; c < stack_.size.c; ++c) {
          if (const Plane plane{z, c, next_frame_}; direct) {
            decode(plane, slice);
          } else {
            const Index in_page = stack_.number_of(plane) % planes_in_page_;
            copy_pixels(shown(plane).data() + in_page * run, planes_in_page_ * run, slice + c * run,
                        step, pixels, run);
          }
        }
      }
    }
    return frames;
  }

 private:
  void decode(const Plane& plane, std::byte* to) {
    const Index number = stack_.number_of(plane) / planes_in_page_;
    const Index page = stack_.pages.empty() ? number : stack_.pages[number];
    turn_to_page(file_, pages_.directories[pages_.count() == 1 ? 0 : page], pages_.layout);
    const auto page_bytes = static_cast<std::uint64_t>(pages_.layout.stored_bytes());
    decode_page(file_, pages_.layout, to, scratch_, blank_,
                pages_.count() == 1 ? page * page_bytes : 0);
  }

  /// The page as a viewer shows it.
  Buffer shown(const Plane& plane) {
    const PageLayout& page = pages_.layout;
    Buffer samples(page.size().count() * page.samples * page.sample_bytes());
    decode(plane, samples.data());
    if (recolour_) {
      samples = recolour_(samples);
    }
    if (has_mask_) {
      samples = with_mask(file_, pages_, samples, header_.type);
    }
    return orientation_.upright(std::move(samples), page.size());
  }

  void set_size() {
    const PageLayout& page = pages_.layout;
    Geometry& grid = header_.space.geometry;
    grid.size = stack_.size.z > 1 ? Size(page.width, page.height, stack_.size.z) : page.size();
    grid = orientation_.upright(grid);
  }

  /// Decides whether the resolution fields give a print size, a physical spacing or nothing. A
  /// description may override this later.
  void judge_resolution() {
    Space& space = header_.space;
    Vector& spacing = space.geometry.spacing;
    if (const std::string& unit = pages_.resolution_unit; unit == "mm" || unit == "um") {
      const double length = millimetres_in(unit).value_or(1);
      calibrate({unit, {length / pages_.resolution[0], length / pages_.resolution[1]}}, pages_,
                header_);
      return;
    }
    const bool by_itk = is_by_itk(file_);
    // For an image with no spacing, ITK writes 25.4 dpi, and old versions of tifffile write 1.
    if (pages_.resolution == std::array{1.0, 1.0} ||
        (by_itk && std::abs(spacing[0] - 1) + std::abs(spacing[1] - 1) < 1e-6)) {
      space.scale = Scale::none;
      spacing = {1, 1, 1};
    } else if (space.scale == Scale::print && (by_itk || spacing[0] < finest_print)) {
      space.scale = Scale::physical;
    }
    space.lacks_slice_spacing = true;
    space.metadata = TiffSpace{.unit = pages_.resolution_unit};
  }

  /// Returns whether the description is ImageJ's, OME's or tifffile's.
  bool read_description(TiffSource& source) {
    source.description = read_text_field(file_, TIFFTAG_IMAGEDESCRIPTION);
    if (source.description.starts_with("ImageJ=")) {
      source.flavour = Flavour::imagej;
      source.imagej_blocks = read_imagej_blocks(file_);
      read_imagej(pages_, source, header_);
    } else if (is_ome(source.description)) {
      source.flavour = Flavour::ome;
      read_ome(pages_, source, header_);
    } else if (is_shaped(source.description)) {
      source.flavour = Flavour::shaped;
      read_shaped(pages_, source, header_);
    } else {
      if (const auto planes = std::ssize(read_field(file_, metamorph_planes_tag).numbers);
          planes > 1) {
        source.stack = fit_to_pages({{planes, 1, 1}}, pages_);
      }
      return false;
    }
    return true;
  }

  void read_meaning() {
    judge_resolution();
    PictureMetadata metadata = read_tiff_metadata(file_);
    metadata.size = orientation_.is_upright() ? pages_.layout.size() : Size();
    TiffSource source{.page = pages_.layout, .stack = stack_};
    source.compression = file_.value(TIFFTAG_COMPRESSION, source.compression);
    if (takes_predictor(source.compression)) {
      source.predictor = file_.value(TIFFTAG_PREDICTOR, source.predictor);
    }
    if (read_description(source)) {
      std::erase_if(metadata.exif.image,
                    [](const TaggedField& field) { return field.tag == TIFFTAG_IMAGEDESCRIPTION; });
    }
    stack_ = source.stack;
    planes_in_page_ = source.samples_are_planes ? pages_.layout.samples : 1;
    if (!header_.palette.empty() && (source.flavour == Flavour::imagej || stack_.size.c > 1)) {
      metadata.lookup_table = std::exchange(header_.palette, {});
      header_.content = Content::intensity;
    }
    if (stack_.size.c > 1) {
      header_.channels *= stack_.size.c;
      header_.content = Content::intensity;
      header_.alpha = Alpha::none;
    }
    read_gdal_fields(file_, source, header_);
    blank_ = header_.missing.value_or(0);
    if (!recolour_ && stack_.size.c == 1 && planes_in_page_ == 1) {
      recolour_ = from_scaled_bands(source, header_);
    }
    has_mask_ = planes_in_page_ == 1 && describe_mask(pages_, header_);
    header_.space.geometry.size = pages_.layout.size();
    if (read_georeference(file_, header_.space)) {
      // Map coordinates refer to the pixels as stored, so ignore the orientation.
      orientation_ = {};
    }
    set_size();
    source.channels = header_.channels;
    metadata.tiff = std::move(source);
    header_.metadata = std::move(metadata);
  }

  TiffFile file_;
  Pages pages_;
  Stack stack_;
  Index planes_in_page_ = 1;
  bool has_mask_ = false;
  /// The stored value to use for the tiles that a sparse file omits.
  double blank_ = 0;
  Recolouring recolour_;
  PictureOrientation orientation_ = PictureOrientation(pages_.layout.orientation);
  Buffer scratch_;
  Index next_frame_ = 0;
};

}  // namespace

const Format tiff_format{.name = "TIFF",
                         .extensions = ".tif .tiff",
                         .signatures = std::string_view("II*\0 MM\0* II+\0 MM\0+", 19),
                         .places = {.missing = true,
                                    .palette = true,
                                    .inverted_greys = true,
                                    .premultiplied_alpha = true},
                         .open = open_picture<TiffReader>,
                         .create = create_tiff,
                         .keeps_scaling = tiff_keeps_scaling};

}  // namespace texwarp::io
