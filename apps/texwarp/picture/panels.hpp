// The central slices of an image, as a preview shows them.
#pragma once

#include <string>

#include "messages.hpp"

namespace texwarp::cli {

struct Panel {
  std::string title;
  /// The directions at the left, right, top and bottom edge; or empty.
  std::string_view edges;
  /// Of its pixels, in the space of the image.
  Geometry grid;

  [[nodiscard]] int width() const { return static_cast<int>(grid.size[0]); }
  [[nodiscard]] int height() const { return static_cast<int>(grid.size[1]); }
};

/// At true aspect and one scale. A volume that is placed in space is turned the way a radiologist
/// looks at it. A 2-D image has one panel.
std::vector<Panel> choose_panels(const ImageHeader& header);

/// What a first frame shows in each panel.
struct Layer {
  Layer(const ImageHeader& header, const Buffer& frames, bool labels,
        const std::vector<Panel>& panels, int threads);

  bool has_labels;
  /// The first as grey, or the first three as colours.
  Index channels;
  /// Real values, for each panel.
  std::vector<std::vector<double>> values;
  /// Those that are shown as black and as white.
  GreyRange window;
};

}  // namespace texwarp::cli
