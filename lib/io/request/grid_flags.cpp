#include "io/request/grid_flags.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/words.hpp"
#include "io/request/flags.hpp"
#include "io/request/orientation.hpp"
#include "io/request/plane_transforms.hpp"
#include "io/request/sampling_flags.hpp"

namespace texwarp::io {
namespace {

template <class T>
std::array<T, max_rank> on_each_axis(const std::vector<T>& list) {
  return {list[0], list[1 % list.size()], list[2 % list.size()]};
}

/// An axis with no number grows or shrinks as much as the first that has one.
Size keeping_aspect(std::array<Index, max_rank> lengths, const Geometry& grid) {
  const int lead = static_cast<int>(
      std::ranges::find_if(lengths, [](Index length) { return length > 0; }) - lengths.begin());
  const double factor = static_cast<double>(lengths[lead]) / static_cast<double>(grid.size[lead]);
  for (int axis = 0; axis < grid.size.rank(); ++axis) {
    if (lengths[axis] == 0) {
      lengths[axis] = axis_length(std::round(factor * static_cast<double>(grid.size[axis])),
                                  grid.spacing[axis] / factor);
    }
  }
  return Size::of_rank(grid.size.rank(), lengths);
}

std::vector<double> parse_spacings(const std::string& list) {
  std::vector<double> spacings = parse_numbers(list);
  for (const double spacing : spacings) {
    if (!std::isfinite(spacing) || spacing <= 0) {
      throw UsageError(text("a spacing must be above zero, not ", spacing));
    }
  }
  return spacings;
}

std::vector<Index> parse_sizes(const std::string& list) {
  std::vector<Index> sizes;
  for (const std::string_view word : split(list, ',')) {
    if (sizes.emplace_back(word == "auto" ? 0 : parse_count(word)) == 0 && word != "auto") {
      throw UsageError("a size must be at least 1");
    }
  }
  if (std::ranges::count(sizes, 0) == std::ssize(sizes)) {
    throw UsageError("at least one axis needs a number");
  }
  return sizes;
}

Space regridded(Space space, const GridArguments& a) {
  const int rank = space.geometry.size.rank();
  expect_per_axis("--spacing", a.spacing.size(), rank);
  expect_per_axis("--size", a.size.size(), rank);
  const Alignment alignment = a.alignment.value_or(Alignment::centre);
  if (!a.spacing.empty()) {
    space.geometry = with_spacing(space.geometry, on_each_axis(a.spacing), alignment);
  } else if (!a.size.empty()) {
    space.geometry =
        with_size(space.geometry, keeping_aspect(on_each_axis(a.size), space.geometry), alignment);
  }
  return space;
}

// The output's space from a reference, in the higher of the two images' ranks. A 2-D reference
// counts as a slice of a volume, and so does a 2-D input that has a placement.
Space reference_space(const fs::path& path, Space space, const ImageHeader& input) {
  const int input_rank = input.rank();
  const Size size = space.geometry.size;
  for (int axis = input_rank; axis < size.rank(); ++axis) {
    if (size[axis] > 1 && !input.space.placed) {
      throw FileError(path, "a grid of ", to_text(size), " is no reference for a ", input_rank,
                      "-D image that does not say where it lies");
    }
  }
  // A 2-D reference has a nominal thickness of 1, which must not count as shrinking a finer input.
  if (size.rank() < input_rank && space.geometry.spacing[2] == 1) {
    space.geometry.spacing[2] = std::min(1.0, std::ranges::min(input.geometry().spacing));
  }
  space.geometry = with_rank(space.geometry, std::max(input_rank, size.rank()));
  return space;
}

}  // namespace

void GridArguments::check(const TransformArguments& transform) const {
  const bool regrids = !spacing.empty() || !size.empty();
  if (!spacing.empty() && !size.empty()) {
    throw UsageError("give only one of --spacing and --size");
  }
  if (reference && regrids && transform.homography) {
    throw UsageError("--homography takes its canvas from only one of --reference and --size");
  }
  if (alignment && !regrids) {
    throw UsageError("--align needs --spacing or --size");
  }
  if (!orientation.empty() && (reference || transform.homography)) {
    throw UsageError("--orient does not go with --reference or --homography");
  }
  if (fit && (transform.degrees ? reference.has_value() : !size.empty() || transform.per_volume)) {
    throw UsageError(transform.degrees ? "--fit does not go with both --rotate and --reference"
                                       : "--fit does not go with --size or --volume-transforms");
  }
  if (fit && !transform.moves() && !reference && deskew.degrees == 0) {
    throw UsageError("--fit needs --rotate, --transform, --homography or --reference");
  }
  if (deskew.degrees == 0 && deskew.axis) {
    throw UsageError("--deskew-axis needs --deskew");
  }
  // Doing both in one pass would blend along the stage's travel, which smears thin structures.
  if (deskew.degrees != 0 && (regrids || reference || !orientation.empty() || transform.moves())) {
    throw UsageError("--deskew takes no other grid or transform; resample its result afterwards");
  }
}

FlagGroup grid_flags(GridArguments& a) {
  return {
      "Grid",
      {{"-r,--reference", "IMAGE", "Use this image's grid (default: the input's)",
        [&a](const std::string& value) { a.reference = {value}; }},
       {"--spacing", "S[,S,S]", "Use this spacing, in millimetres",
        [&a](const std::string& value) { a.spacing = parse_spacings(value); }},
       {"--size", "N[,N,N]", "Use this many samples; auto for an axis keeps the aspect",
        [&a](const std::string& value) { a.size = parse_sizes(value); }},
       {"--align", "WHAT", "--spacing and --size keep the centre (default) or the first voxel",
        [&a](const std::string& value) {
          if (value != "centre" && value != "center" && value != "first") {
            throw UsageError(text("'", value, "' is not centre or first"));
          }
          a.alignment = value == "first" ? Alignment::first : Alignment::centre;
        }},
       {"--orient", "LETTERS", "Use the patient's axes, pointing this way: RAS, LPS, ...",
        [&a](const std::string& value) { a.orientation = parse_orientation(value); }},
       switch_flag("--expand,--fit", "Make the grid hold all of the moved input", a.fit),
       {"--input-spacing", "S[,S,S]", "The input's spacing in millimetres, in place of its file's",
        [&a](const std::string& value) { a.input_spacing = parse_spacings(value); }},
       deskew_flag(a.deskew),
       deskew_axis_flag(a.deskew)}};
}

ImageHeader as_told(const GridArguments& arguments, ImageHeader input) {
  Space& space = input.space;
  const bool deskews = arguments.deskew.degrees != 0;
  if (input.regular_grid && (deskews || !arguments.input_spacing.empty())) {
    throw std::runtime_error("tilted or uneven slices take no --input-spacing or --deskew");
  }
  if (!arguments.input_spacing.empty()) {
    expect_per_axis("--input-spacing", arguments.input_spacing.size(), input.rank());
    std::copy_n(on_each_axis(arguments.input_spacing).begin(), input.rank(),
                space.geometry.spacing.begin());
    space.scale = Scale::physical;
    space.lacks_slice_spacing = false;
    // These describe the grid with its old spacing.
    space.metadata.reset();
    space.frame_of_reference.clear();
  }
  return deskews ? sheared(arguments.deskew, std::move(input)) : input;
}

Space output_space(const GridArguments& arguments, const TransformArguments& transform,
                   const ImageHeader& input, const ImageHeader* reference) {
  if (arguments.reference && reference != nullptr) {
    if (arguments.fit && reference->rank() < input.rank()) {
      throw FileError(arguments.reference->path,
                      "is one slice, which --fit cannot make hold a volume");
    }
    const Space space =
        reference_space(arguments.reference->path, reference->regular_space(), input);
    return transform.homography ? space : regridded(space, arguments);
  }
  Space space = input.regular_space();
  if (arguments.fit && transform.degrees && input.rank() > 1) {
    space.geometry = expanded_for_rotation(space.geometry, *transform.degrees);
  }
  if (!arguments.orientation.empty()) {
    if (!space.placed) {
      throw std::runtime_error("--orient needs an image that says how it lies in the patient");
    }
    space.geometry = oriented(space.geometry, arguments.orientation);
  }
  const Geometry before = space.geometry;
  space = regridded(space, arguments);
  // A homography sets the scale itself, so --size changes only the size of the canvas.
  if (transform.homography && !arguments.size.empty()) {
    space.geometry.spacing = before.spacing;
    space.geometry.origin = before.origin;
  }
  return space;
}

Geometry input_grid(const TransformArguments& transform, const ImageHeader& input,
                    const ImageHeader* reference, int rank) {
  Geometry grid = with_rank(input.geometry(), rank);
  if (reference == nullptr || transform.reads_files() || input.space.placed) {
    return grid;
  }
  // An unplaced input may take on the reference's placement, so that their pixels coincide. A
  // resolution in dots per inch does not say how two pictures line up, unless both are page scans.
  const Scale own = input.space.scale;
  const Scale other = reference->space.scale;
  const Geometry there = with_rank(reference->geometry(), rank);
  const bool loose = !reference->space.placed;
  if (grid.size == there.size ? own != Scale::physical || (loose && other != Scale::physical)
                              : loose && (own == Scale::none || other == Scale::none)) {
    return {grid.size, there.spacing, there.origin, there.direction};
  }
  return grid;
}

}  // namespace texwarp::io
