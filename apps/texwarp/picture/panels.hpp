// The central slices of an image, as a preview shows them.
#pragma once

#include <string>

#include "messages.hpp"

namespace texwarp::cli {

struct Panel {
  std::string title;
  /// Four letters for the anatomical directions at the left, right, top and bottom edges, or empty.
  std::string_view edges;
  /// The grid of the panel's pixels, in the space of the image.
  Geometry grid;

  [[nodiscard]] int width() const { return static_cast<int>(grid.size[0]); }
  [[nodiscard]] int height() const { return static_cast<int>(grid.size[1]); }
};

/// The panels keep the image's aspect ratio and share one scale. A volume that is placed in space
/// is shown in radiological orientation. A 2-D image has one panel.
std::vector<Panel> choose_panels(const ImageHeader& header);

/// The first frame of an image, resampled onto each panel.
struct Layer {
  Layer(const ImageHeader& header, const Buffer& frames, bool labels,
        const std::vector<Panel>& panels, int threads);

  bool has_labels;
  /// 1 to show the first channel as grey, or 3 to show the first three as colours.
  Index channels;
  /// Real values, for each panel.
  std::vector<std::vector<double>> values;
  /// The values that are shown as black and as white.
  GreyRange window;
};

}  // namespace texwarp::cli
