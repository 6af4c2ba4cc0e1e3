#include "io/nrrd/nrrd_keys.hpp"

#include <algorithm>

#include "io/base/words.hpp"
#include "io/nifti/nifti_space.hpp"

namespace texwarp::io {
namespace {

std::string whole_extent(const Geometry& grid, char separator) {
  std::string ends;
  for (int axis = 0; axis < max_rank; ++axis) {
    ends += text(0, separator, grid.size[axis] - 1, separator);
  }
  return ends;
}

/// The 4 x 4 matrix from indices to RAS, row by row, and then the extent.
std::string slicer_geometry(const Geometry& grid) {
  const auto row_text = [](const auto& row) { return joined(row, ";", shortest_text<double>); };
  return joined(index_to_ras(grid).m, ";", row_text) + ';' + whole_extent(grid, ';');
}

}  // namespace

bool is_segmentation(const NrrdFields& fields) {
  return std::ranges::any_of(fields.keys, [](const KeyValue& entry) {
    return entry.key.starts_with("Segment0_") || entry.key.starts_with("Segmentation_");
  });
}

bool has_segment_ids(const NrrdFields& fields) {
  return is_segmentation(fields) && std::ranges::none_of(fields.keys, [](const KeyValue& entry) {
           return (entry.key == "Segmentation_MasterRepresentation" ||
                   entry.key == "Segmentation_SourceRepresentation") &&
                  entry.value.starts_with("Fractional");
         });
}

void move_segments_to(const Geometry& grid, KeyValues& keys) {
  for (auto& [key, value] : keys) {
    if (key.starts_with("Segment") && key.ends_with("_Extent")) {
      // Slicer requires the extent and crops to it, but it need not be tight.
      value = trimmed(whole_extent(grid, ' '));
    } else if (key == "Segmentation_ReferenceImageExtentOffset") {
      value = "0 0 0";
    } else if (key == "Segmentation_ConversionParameters") {
      // Each parameter is "name|value|description&".
      constexpr std::string_view name = "Reference image geometry|";
      if (const std::size_t at = value.find(name); at != std::string::npos) {
        const std::size_t start = at + name.size();
        value.replace(start, value.find_first_of("|&", start) - start, slicer_geometry(grid));
      }
    }
  }
}

}  // namespace texwarp::io
