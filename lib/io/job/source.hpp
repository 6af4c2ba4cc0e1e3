// An input with the options that suit it: what a user has asked for, and the defaults for the rest.
#pragma once

#include <vector>

#include "io/image/named_image.hpp"

namespace texwarp::io {

/// The lists are empty where the default, which depends on the image, is wanted.
struct SamplingWishes {
  std::vector<Kernel> kernels;
  std::vector<Boundary> boundaries;
  std::vector<double> fill;
  bool fill_with_minimum = false;
  /// False never low-passes, unless `options.antialias` is set.
  bool may_low_pass = true;
  /// False if slopes are wanted, which labels lack.
  bool may_guess_labels = true;
  Options options{.outside = Outside::fill};
};

struct Source {
  std::unique_ptr<ImageReader> reader;
  Options options;
  /// By the header or by the values.
  bool holds_labels = false;
  /// Whether a shrink is low-passed though nobody has asked for that.
  bool low_passes = false;
  /// What was chosen for the user, in words; or empty.
  std::string choice;

  [[nodiscard]] const ImageHeader& header() const { return reader->header(); }
};

/// DICOM's padding takes the fill value.
Source open_source(const NamedImage& image, ReadOptions reading, SamplingWishes wishes);

/// Low-passes if the source does so and the grid shrinks it by more than 1.5. `transform` leads
/// from points of `output` to the space of `input`, which is where the source's samples lie.
void low_pass_if_shrunk(Source& source, const Geometry& input, const Transform& transform,
                        const Geometry& output);

/// Throws unless the list that `flag` took has at most one entry, or one for each axis.
void expect_per_axis(const std::string& flag, std::size_t entries, int rank);

}  // namespace texwarp::io
