#include <algorithm>
#include <bit>

#include "io/base/grid.hpp"
#include "io/base/units.hpp"
#include "io/base/words.hpp"
#include "io/metaimage/metaimage.hpp"
#include "io/raw/data_files.hpp"
#include "io/raw/placement.hpp"
#include "io/raw/raw_writer.hpp"

namespace texwarp::io {
namespace {

/// MetaIO's letters say where each axis starts: an LPS grid is RAI.
std::string starting_sides(const Geometry& grid) {
  return joined(headings(grid), "", [](const Heading& heading) {
    return text((heading.reversed ? "LPS" : "RAI")[heading.world_axis]);
  });
}

std::string distance_unit(const ImageHeader& header) {
  // Displacements are in their grid's unit, so keep the input's unit even on a new grid.
  if (header.content == Content::vector || header.content == Content::components) {
    return header.length_unit;
  }
  const auto* space = std::any_cast<MetaSpace>(&header.space.metadata);
  return space != nullptr ? space->distance_unit : "";
}

std::string meta_grid_lines(const ImageHeader& header) {
  const Geometry& grid = header.geometry();
  // Pad to three spatial axes if that is needed to place the image in 3-D, or to make time axis 4.
  const int rank = needs_3d(grid) || header.frames() > 1 ? max_rank : header.rank();
  const int axes = header.frames() > 1 ? rank + 1 : rank;
  const TimeAxis time = header.time.value_or(TimeAxis{});
  const std::string unit_name = distance_unit(header);
  const double unit = millimetres_in(unit_name).value_or(1);

  std::string matrix;
  std::string offset;
  std::string spacing;
  std::string size;
  const auto append = [](std::string& list, auto number) {
    (list += ' ') += shortest_text(number);
  };
  for (int axis = 0; axis < axes; ++axis) {
    for (int row = 0; row < axes; ++row) {
      append(matrix, axis < rank && row < rank ? grid.direction[row][axis]
                                               : static_cast<double>(axis == row));
    }
    if (axis < rank) {
      append(offset, grid.origin[axis] / unit);
      append(spacing, grid.spacing[axis] / unit);
      append(size, grid.size[axis]);
    } else {
      append(offset, time.start * time.seconds_per_unit());
      append(spacing, time.step > 0 ? time.step * time.seconds_per_unit() : 1);
      append(size, time.frames);
    }
  }
  return text("NDims = ", axes, "\nTransformMatrix =", matrix, "\nOffset =", offset, "\n",
              axes == max_rank ? text("AnatomicalOrientation = ", starting_sides(grid), "\n") : "",
              unit_name.empty() ? "" : text("DistanceUnits = ", unit_name, "\n"),
              "ElementSpacing =", spacing, "\nDimSize =", size, "\n");
}

std::string meta_kept_lines(const ImageHeader& header) {
  std::string lines;
  if (const auto* notes = std::any_cast<MetaNotes>(&header.metadata)) {
    const bool moved = !is_same_grid(notes->geometry, header.geometry());
    for (const HeaderField& key : notes->keys) {
      if (!moved || !describes_grid(key.name)) {
        lines += text(key.name, " = ", key.value, "\n");
      }
    }
  }
  return lines;
}

std::unique_ptr<FrameWriter> create_metaimage(const ImageHeader& header, const Destination& to) {
  RawOutput output;
  if (extension_of(to.path) == ".mhd") {
    output.data_file = data_file_for(to.path, ".raw");
  }
  const auto* type = std::ranges::find(meta_types, header.type, &MetaType::second);
  output.text =
      text("ObjectType = Image\n", meta_grid_lines(header), "BinaryData = True\n",
           "BinaryDataByteOrderMSB = ", std::endian::native == std::endian::big ? "True" : "False",
           "\nCompressedData = False\n", meta_kept_lines(header),
           header.channels > 1 ? text("ElementNumberOfChannels = ", header.channels, "\n") : "",
           "ElementType = ", type->first, "\nElementDataFile = ",
           output.data_file.empty() ? "LOCAL" : output.data_file.filename().string(), "\n");
  if (!header.gradients.empty()) {
    to.warnings.emplace_back("MetaImage does not keep diffusion gradients; .nii.gz and .nrrd do");
  }
  return create_raw(header, to, output);
}

}  // namespace

// MetaImage can store a value scaling, but ITK ignores it, so real values are written instead.
const Format metaimage_format{.name = "MetaImage",
                              .extensions = ".mha .mhd",
                              .places = {.length_unit = true},
                              .open = open_metaimage,
                              .create = create_metaimage,
                              .companions = metaimage_data_files};

}  // namespace texwarp::io
