// The flags that choose the output's grid.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "io/base/grid.hpp"
#include "io/image/image_header.hpp"
#include "io/request/deskew.hpp"
#include "io/request/transform_flags.hpp"

namespace texwarp::io {

struct GridArguments {
  std::optional<NamedImage> reference;
  std::vector<double> spacing;
  /// 0 for an axis whose length follows from the aspect ratio.
  std::vector<Index> size;
  std::optional<Alignment> alignment;
  std::vector<Heading> orientation;
  bool fit = false;
  std::vector<double> input_spacing;
  Deskew deskew;

  /// Throws a `UsageError` for flags that do not go together.
  void check(const TransformArguments& transform) const;
};

FlagGroup grid_flags(GridArguments& arguments);

/// Applies --input-spacing and --deskew to the input's header.
ImageHeader as_told(const GridArguments& arguments, ImageHeader input);

/// The output's grid, as the flags choose it. `reference` is the header of --reference, or null.
Space output_space(const GridArguments& arguments, const TransformArguments& transform,
                   const ImageHeader& input, const ImageHeader* reference);

/// Where the input's samples lie, in the output's rank.
Geometry input_grid(const TransformArguments& transform, const ImageHeader& input,
                    const ImageHeader* reference, int rank);

}  // namespace texwarp::io
