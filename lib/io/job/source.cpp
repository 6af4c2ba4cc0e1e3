#include "io/job/source.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <set>

#include "api/inquiries.hpp"
#include "io/image/readers.hpp"
#include "io/job/label_guess.hpp"
#include "io/job/prepared.hpp"
#include "io/job/value_range.hpp"
#include "io/pictures/colours.hpp"

namespace texwarp::io {
namespace {

// Up to this shrink, a cubic kernel still gives every sample some weight, so there is little
// aliasing.
constexpr double least_low_passed = 1.5;

template <class T>
T for_axis(const std::vector<T>& list, int axis, const T& otherwise) {
  return list.empty() ? otherwise : list[std::min<std::size_t>(axis, list.size() - 1)];
}

bool is_prefiltered(const Kernel& kernel) {
  return kernel.family() == Kernel::Family::bspline && kernel.taps() > 2;
}

bool is_wide(const Kernel& kernel) {
  using enum Kernel::Family;
  const Kernel::Family family = kernel.family();
  return is_prefiltered(kernel) || family == keys || family == mitchell || family == sinc;
}

/// A photograph that was reduced to a palette uses more colours than a mask, and scatters them.
bool is_palette_mask(const ImageHeader& header, const Buffer& frame) {
  constexpr std::size_t few_colours = 16;
  std::set<double> used;
  visit_type(header.type, [&]<class T>(T) {
    for (std::size_t i = 0; i < frame.size() / sizeof(T) && used.size() <= few_colours; ++i) {
      used.insert(static_cast<double>(frame.as<T>()[i]));
    }
  });
  return used.size() <= few_colours || looks_like_labels(header, frame);
}

/// Whether to guess from the values. A DICOM file says what its image is, unless the values were
/// replaced in memory. Diffusion series, vectors and tensors are never labels.
bool may_be_labels(const ImageHeader& header, const NamedImage& image) {
  return (image.held || &image.format() != &dicom_format) && header.gradients.empty() &&
         (header.content == Content::intensity || header.content == Content::colour ||
          (header.content == Content::components && header.channels != header.rank()));
}

bool guess_labels(Source& source, const NamedImage& image, const Reopen& reopen) {
  const bool palette = !source.header().palette.empty();
  if (!palette && !may_be_labels(source.header(), image)) {
    return source.header().content == Content::labels;
  }
  auto reader = std::make_unique<PeekingReader>(std::move(source.reader));
  const bool labels = palette ? is_palette_mask(reader->header(), reader->first_frame())
                              : looks_like_labels(reader->header(), reader->first_frame(), reopen);
  source.reader = std::move(reader);
  return labels;
}

Kernel default_kernel(const Source& source) {
  if (source.holds_labels) {
    return Kernel::label();
  }
  // A mean of tensors with positive weights is still positive definite.
  return source.header().content == Content::tensor ? Kernel::linear() : Kernel{};
}

void choose_kernels(Source& source, const SamplingWishes& wishes) {
  const bool uneven = !source.header().slice_positions.empty();
  for (int axis = 0; axis < max_rank; ++axis) {
    Kernel kernel = for_axis(wishes.kernels, axis, default_kernel(source));
    // Wider kernels assume that the samples are evenly spaced.
    if (axis == 2 && uneven && wishes.kernels.size() <= 1 && is_wide(kernel)) {
      kernel = Kernel::linear();
    }
    source.options.kernel[axis] = kernel;
    source.options.boundary[axis] = for_axis(
        wishes.boundaries, axis, is_prefiltered(kernel) ? Boundary::mirror : Boundary::clamp);
  }
}

PerChannel choose_fill(const std::vector<double>& fill, const ImageHeader& image) {
  if (fill.size() > 1 && std::ssize(fill) != image.channels) {
    throw UsageError(text("--fill: ", fill.size(), " values for an image of ", image.summary()));
  }
  // If the image has a mark for missing data, positions outside it are missing too.
  return fill.empty() ? PerChannel(image.missing ? NAN : image.default_fill) : fill;
}

bool is_photograph(const ImageHeader& image, const Format& format) {
  return image.rank() == 2 && !image.space.placed &&
         (format.is_for_viewing || image.content == Content::colour ||
          (image.type == ElementType::uint8 && image.space.scale != Scale::physical));
}

}  // namespace

Source open_source(const NamedImage& image, ReadOptions reading, SamplingWishes wishes) {
  const fs::path& path = image.path;
  if (wishes.fill_with_minimum) {
    // The minimum is found in a separate pass, so a series can still be streamed. DICOM's padding
    // is read as NaN, so that it does not count.
    reading.padding = NAN;
    const ValueRange range = read_range(*image.open(reading));
    if (range.low > range.high) {
      throw FileError(path, "has no finite value for -f min");
    }
    wishes.fill = {range.low};
  }
  reading.padding = wishes.fill.empty() ? std::nullopt : std::optional(wishes.fill[0]);
  Source source{.reader = image.open(reading), .options = wishes.options};
  expect_room(path, source.header(), 1);
  expect_per_axis("--kernel", wishes.kernels.size(), source.header().rank());
  expect_per_axis("--boundary", wishes.boundaries.size(), source.header().rank());

  const Format& format = image.format();
  const bool is_free = wishes.kernels.empty() && !wishes.options.argmax;
  if (is_free && wishes.may_guess_labels && wishes.options.prefilter) {
    source.holds_labels = guess_labels(source, image, [&] { return image.open(reading); });
  } else {
    source.holds_labels =
        is_free && source.header().content == Content::labels && source.header().palette.empty();
  }
  choose_kernels(source, wishes);
  if (source.holds_labels) {
    // These options do not apply to labels. They may be meant for the command's other inputs.
    source.options.antialias = false;
    source.options.precision = Precision::exact;
    source.choice = text(source.header().content == Content::labels ? "is" : "looks like",
                         " a label map, so the kernel is label; -n names another");
  }
  // Expand a palette to colours if the kernel blends, or if the fill is a colour (several values).
  if (!copies_values(source.options) || wishes.fill.size() > 1) {
    source.reader = without_palette(std::move(source.reader));
  }
  source.options.fill = choose_fill(wishes.fill, source.header());
  source.low_passes = wishes.may_low_pass && !copies_values(source.options) &&
                      wishes.options.prefilter && wishes.options.precision != Precision::hardware &&
                      !wishes.options.antialias &&
                      (wishes.kernels.empty() || is_photograph(source.header(), format));
  return source;
}

void low_pass_if_shrunk(Source& source, const Geometry& input, const Transform& transform,
                        const Geometry& output) {
  if (!source.low_passes) {
    return;
  }
  source.options.antialias_above = least_low_passed;
  // The margin allows for spacings that were rounded to float32, as the library's own test does.
  if (const double factor = detail::shrink_factor(input, transform, output);
      factor > least_low_passed + 1e-4) {
    source.choice = text("shrinks ", std::setprecision(3), factor,
                         " times, so it is low-passed first; --no-antialias leaves that out");
  }
}

void expect_per_axis(const std::string& flag, std::size_t entries, int rank) {
  if (entries > 1 && entries != static_cast<std::size_t>(rank)) {
    throw UsageError(text(flag, ": ", entries, " values for a ", rank, "-D image"));
  }
}

}  // namespace texwarp::io
