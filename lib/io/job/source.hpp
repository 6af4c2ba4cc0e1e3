// An input with the options that suit it: what a user has asked for, and the defaults for the rest.
#pragma once

#include <vector>

#include "io/image/named_image.hpp"

namespace texwarp::io {

/// What the user asked for. An empty list selects the default, which depends on the image.
struct SamplingWishes {
  std::vector<Kernel> kernels;
  std::vector<Boundary> boundaries;
  std::vector<double> fill;
  bool fill_with_minimum = false;
  /// False never low-passes, unless `options.antialias` is set.
  bool may_low_pass = true;
  /// False if gradients are wanted or values will be scaled, since neither suits labels.
  bool may_guess_labels = true;
  Options options{.outside = Outside::fill};
};

struct Source {
  std::unique_ptr<ImageReader> reader;
  Options options;
  /// Whether the image is taken as a label map, going by its header or its values.
  bool holds_labels = false;
  /// Whether the image is antialiased by default if the transform shrinks it.
  bool low_passes = false;
  /// A note that tells the user which default was chosen; or empty.
  std::string choice;

  [[nodiscard]] const ImageHeader& header() const { return reader->header(); }
};

/// Opens the image, and chooses its kernels, boundaries and fill. DICOM's padding gets the fill
/// value.
Source open_source(const NamedImage& image, ReadOptions reading, SamplingWishes wishes);

/// If `source.low_passes`, turns on antialiasing for shrinks by more than 1.5, and sets
/// `source.choice` if this is one. `transform` leads from points of `output` to the space of
/// `input`, the grid of the source's samples.
void low_pass_if_shrunk(Source& source, const Geometry& input, const Transform& transform,
                        const Geometry& output);

/// Throws unless the list that `flag` took has at most one entry, or one for each axis.
void expect_per_axis(const std::string& flag, std::size_t entries, int rank);

}  // namespace texwarp::io
