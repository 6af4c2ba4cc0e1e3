#include "picture/preview.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numbers>

#include "io/job/label_guess.hpp"
#include "picture/panels.hpp"

namespace texwarp::cli {
namespace {

constexpr int margin = 12;
constexpr int least_panel_width = 15 * Canvas::letter_width;
constexpr int checker_side = 35;

// Steps of the golden ratio round the colour wheel keep neighbouring ids far apart.
Colour label_colour(double id) {
  Colour colour{};
  for (int c = 0; id != 0 && !std::isnan(id) && c < 3; ++c) {
    const double turns = std::fmod(id * std::numbers::phi, 1) + c / 3.0;
    colour[c] = static_cast<float>(0.6 + 0.36 * std::cos(2 * std::numbers::pi * turns));
  }
  return colour;
}

/// A pixel of one of the panels.
struct Place {
  std::size_t panel;
  int x;
  int y;
};

class Painter {
 public:
  explicit Painter(const std::vector<Panel>& panels) : panels_(panels) {}

  [[nodiscard]] Colour plain(const Layer& layer, const Place& at) const {
    return layer.has_labels ? label_colour(value(layer, at)) : shade(layer, at);
  }

  /// The outlines of a label map over the other image, or else a checkerboard of the two.
  [[nodiscard]] Colour over(const Layer& result, const Layer& reference, const Place& at) const {
    if (!result.has_labels && !reference.has_labels) {
      return shade((at.x / checker_side + at.y / checker_side) % 2 == 0 ? result : reference, at);
    }
    const Layer& labels = result.has_labels ? result : reference;
    const double id = value(labels, at);
    const Panel& panel = panels_[at.panel];
    for (const auto& [right, down] : {std::pair{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
      const Place next{at.panel, std::clamp(at.x + right, 0, panel.width() - 1),
                       std::clamp(at.y + down, 0, panel.height() - 1)};
      if (std::abs(id) > 0 && value(labels, next) != id) {
        return label_colour(id);
      }
    }
    return shade(result.has_labels ? reference : result, at);
  }

 private:
  [[nodiscard]] double value(const Layer& layer, const Place& at, Index channel = 0) const {
    const Index pixel = Index{at.y} * panels_[at.panel].width() + at.x;
    return layer.values[at.panel][pixel * layer.channels + channel % layer.channels];
  }

  [[nodiscard]] Colour shade(const Layer& layer, const Place& at) const {
    const auto [black, white] = layer.window;
    Colour colour{};
    for (int c = 0; c < 3; ++c) {
      colour[c] = static_cast<float>((value(layer, at, c) - black) / (white - black));
    }
    return colour;
  }

  const std::vector<Panel>& panels_;
};

void mark_edges(Canvas& canvas, const Panel& panel, Pixel corner) {
  constexpr Colour amber{1, 0.76F, 0.25F};
  constexpr int inset = 4;
  const int right = panel.width() - Canvas::letter_width;
  const int bottom = panel.height() - Canvas::line_height;
  if (panel.edges.empty() || std::min(right, bottom) < 2 * Canvas::line_height) {
    return;
  }
  const std::array<Pixel, 4> places{
      {{inset, bottom / 2}, {right - inset, bottom / 2}, {right / 2, inset}, {right / 2, bottom}}};
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Pixel place{corner.x + places[i].x, corner.y + places[i].y};
    // A dark patch behind the letter keeps it legible over bright areas such as bone.
    for (int y = 0; y < Canvas::line_height - 3; ++y) {
      for (int x = -2; x < Canvas::letter_width + 2; ++x) {
        canvas.blend({place.x + x, place.y + y}, {}, 0.65F);
      }
    }
    canvas.write(place, panel.edges.substr(i, 1), amber);
  }
}

std::string caption(const ImageHeader& header, const Layer& layer) {
  std::string line = header.summary() + ", spacing";
  for (int axis = 0; axis < header.rank(); ++axis) {
    line += text(axis > 0 ? " x " : " ", std::setprecision(4), header.geometry().spacing[axis]);
  }
  line += header.space.placed ? " mm" : "";
  if (header.content == Content::intensity && !layer.has_labels) {
    line +=
        text(std::setprecision(5), ", grey from ", layer.window.black, " to ", layer.window.white);
  }
  return line;
}

}  // namespace

Canvas draw_preview(const ImageHeader& header, const Buffer& frames,
                    std::unique_ptr<ImageReader> reference, int threads) {
  const std::vector<Panel> panels = choose_panels(header);
  const auto layer_of = [&](const ImageHeader& image, const Buffer& values) {
    // Detect masks that the header does not mark as labels, so that they are drawn as outlines. In
    // a checkerboard they would hide the other image.
    const bool is_mask = reference && image.channels == 1 && looks_like_labels(image, values);
    return Layer(image, values, image.content == Content::labels || is_mask, panels, threads);
  };
  std::vector layers{layer_of(header, frames)};
  if (reference) {
    expect_room("the reference", reference->header(), 1);
    layers.push_back(layer_of(reference->header(), reference->read(1)));
  }
  int width = margin;
  int tallest = 0;
  for (const Panel& panel : panels) {
    width += std::max(panel.width(), least_panel_width) + margin;
    tallest = std::max(tallest, panel.height());
  }
  const std::string footer = caption(header, layers[0]);
  const int top = margin + (header.rank() == max_rank ? Canvas::line_height : 0);
  const int row_height = tallest + margin + Canvas::line_height;
  Canvas canvas(
      std::max(width, 2 * margin + static_cast<int>(footer.size()) * Canvas::letter_width),
      top + static_cast<int>(layers.size()) * row_height);

  const Painter painter(panels);
  int left = margin;
  for (std::size_t n = 0; n < panels.size(); ++n) {
    const Panel& panel = panels[n];
    for (int row = 0; row < std::ssize(layers); ++row) {
      const Pixel corner{left, top + row * row_height + (tallest - panel.height()) / 2};
      for (int y = 0; y < panel.height(); ++y) {
        for (int x = 0; x < panel.width(); ++x) {
          canvas.blend({corner.x + x, corner.y + y},
                       row == 0 ? painter.plain(layers[0], {n, x, y})
                                : painter.over(layers[0], layers[1], {n, x, y}));
        }
      }
      mark_edges(canvas, panel, corner);
    }
    canvas.write({left, margin / 2}, panel.title, caption_colour);
    left += std::max(panel.width(), least_panel_width) + margin;
  }
  canvas.write({margin, top + tallest + margin / 2}, footer, remark_colour);
  if (reference) {
    canvas.write({margin, top + row_height + tallest + margin / 2}, "with the reference",
                 remark_colour);
  }
  return canvas;
}

}  // namespace texwarp::cli
