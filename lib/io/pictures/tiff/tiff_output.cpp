#include "io/pictures/tiff/tiff_source.hpp"

#include "io/base/words.hpp"
#include "io/pictures/picture_shape.hpp"
#include "io/pictures/tiff/descriptions.hpp"

namespace texwarp::io {
namespace {

void choose_sample_type(TiffOutput& output) {
  const ImageHeader& image = output.image;
  PageLayout& page = output.page;
  const bool real = !is_integer(image.type);
  page.bits = 8 * size_of(image.type);
  page.sample_format = visit_type(image.type, [&]<class T>(T) {
    return real ? SAMPLEFORMAT_IEEEFP : std::is_signed_v<T> ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
  });
  if (image.content == Content::complex && image.channels == 2 && page.bits > 8 &&
      page.sample_format != SAMPLEFORMAT_UINT) {
    page.bits *= 2;
    page.sample_format = real ? SAMPLEFORMAT_COMPLEXIEEEFP : SAMPLEFORMAT_COMPLEXINT;
  }
  // Keep the source's bit depth, such as 12, since it tells a viewer which value is white.
  if (const PageLayout& old = output.source.page;
      output.source.channels == image.channels && old.width > 0 && image.palette.empty() &&
      old.bits < 16 && old.sample_format == SAMPLEFORMAT_UINT && old.type() == image.type) {
    page.bits = old.bits;
  }
}

/// Chooses between storing channels as samples of one page, or as a page each, as ImageJ does.
void choose_channels(TiffOutput& output, bool on_map) {
  const ImageHeader& image = output.image;
  const TiffSource& source = output.source;
  PageLayout& page = output.page;
  const Index channels = page.is_complex() ? 1 : image.channels;
  const bool as_source = source.page.width > 0 && source.channels == image.channels;
  const bool pictorial = channels == 3 || channels == 4;
  if (as_source) {
    output.stack.size.c = source.stack.size.c;
    page.planar_configuration = source.page.planar_configuration;
  } else if (!pictorial && !on_map && image.alpha == Alpha::none) {
    output.stack.size.c = channels;
  }
  page.samples = channels / output.stack.size.c;
  const bool rgb = as_source ? source.page.photometric >= PHOTOMETRIC_RGB : pictorial;
  if (page.samples >= 3 && rgb) {
    page.photometric = PHOTOMETRIC_RGB;
  } else if (image.greys && image.greys->is_inverted()) {
    page.photometric = PHOTOMETRIC_MINISWHITE;
  }
  page.extra_samples.resize(page.samples - (page.photometric == PHOTOMETRIC_RGB ? 3 : 1));
  if (as_source && source.page.extra_samples.size() == page.extra_samples.size()) {
    page.extra_samples = source.page.extra_samples;
  }
  if (!page.extra_samples.empty() && image.alpha == Alpha::premultiplied) {
    page.extra_samples.back() = EXTRASAMPLE_ASSOCALPHA;
  } else if (!page.extra_samples.empty() && (image.alpha == Alpha::straight ||
                                             (image.content == Content::colour && channels == 4))) {
    page.extra_samples.back() = EXTRASAMPLE_UNASSALPHA;
  }
}

Flavour choose_flavour(const TiffOutput& output, const TiffSpace* space, const Destination& to) {
  const Flavour old = output.source.flavour;
  if (old == Flavour::ome || lower_case(to.path.stem().extension().string()) == ".ome") {
    if (!ome_type(output.page).empty()) {
      return Flavour::ome;
    }
    to.warnings.push_back(text("OME has no ", name(output.image.type), ", so this is no OME-TIFF"));
  }
  const bool described =
      output.image.space.scale == Scale::physical && (space == nullptr || space->is_described);
  const bool own_unit = described && space != nullptr && !output.image.space.lacks_slice_spacing &&
                        output.source.description.find("\"spacing\"") != std::string::npos;
  if (old == Flavour::shaped && fits_shape(output) && (!described || own_unit)) {
    return Flavour::shaped;
  }
  return described || old == Flavour::imagej || output.stack.size.c > 1 || output.stack.size.t > 1
             ? Flavour::imagej
             : Flavour::plain;
}

Calibration choose_calibration(const TiffOutput& output, const TiffSpace* space) {
  const Geometry& grid = output.image.geometry();
  const bool physical = output.image.space.scale == Scale::physical;
  const bool described = physical && (space == nullptr || space->is_described);
  // ImageJ and ITK both read centimetres.
  Calibration calibration{physical ? "cm" : "inch", {grid.spacing[0], grid.spacing[1]}};
  if (space != nullptr && (space->is_described || !space->unit.empty())) {
    calibration.unit = space->unit;
  }
  if (output.flavour == Flavour::ome && (space == nullptr || !space->is_described)) {
    calibration.unit = "micron";
  }
  if (described) {
    calibration.origin = grid.origin;
    if (grid.size.rank() == max_rank ||
        (space != nullptr && !output.image.space.lacks_slice_spacing)) {
      calibration.spacing[2] = grid.spacing[2];
    }
  }
  return calibration;
}

/// Null unless the image was read from a TIFF.
const TiffSource* tiff_source_of(const ImageHeader& image) {
  const auto* metadata = std::any_cast<PictureMetadata>(&image.metadata);
  return metadata == nullptr ? nullptr : std::any_cast<TiffSource>(&metadata->tiff);
}

}  // namespace

bool tiff_keeps_scaling(const ImageHeader& input) {
  const TiffSource* source = tiff_source_of(input);
  return source != nullptr && source->flavour != Flavour::imagej;
}

TiffOutput tiff_output_for(const ImageHeader& image, const Destination& to) {
  TiffOutput output{image};
  if (const TiffSource* source = tiff_source_of(image)) {
    output.source = *source;
  }
  const auto* space = std::any_cast<TiffSpace>(&image.space.metadata);
  const bool on_map = space != nullptr && space->georeference;
  const Geometry& given = image.geometry();
  Geometry& grid = output.image.space.geometry;
  const bool keeps_axes = given.size[2] == 1 || (given.size[0] > 1 && given.size[1] > 1);
  grid = as_picture(given);
  if (keeps_axes) {
    grid.spacing[2] = given.spacing[2];
    grid.origin = given.direction == grid.direction ? given.origin : Vector{};
  }
  if (std::max(grid.size[0], grid.size[1]) > INT32_MAX || image.channels > UINT16_MAX) {
    refuse_shape(image, tiff_format, to);
  }
  output.page.width = grid.size[0];
  output.page.height = grid.size[1];
  output.stack.size = {grid.size[2], 1, image.frames()};
  choose_sample_type(output);
  choose_channels(output, on_map);
  output.flavour = choose_flavour(output, space, to);
  if (output.flavour == output.source.flavour && output.flavour != Flavour::imagej) {
    output.stack.order = output.source.stack.order;
  }
  if (image.space.scale != Scale::none && !on_map) {
    output.calibration = choose_calibration(output, space);
  }
  if (!on_map) {
    warn_of_lost_place(image, grid, tiff_format, to);
  }
  return output;
}

}  // namespace texwarp::io
