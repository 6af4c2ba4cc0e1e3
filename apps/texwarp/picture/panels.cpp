#include "picture/panels.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/grid.hpp"

namespace texwarp::cli {
namespace {

constexpr int longest_side = 420;
// The share of pixels at each end that may saturate, so that a few outliers do not dim the rest.
constexpr double outlier_share = 0.005;

/// A grid axis, as it runs to the right or down the picture.
struct Run {
  int axis = 0;
  bool reversed = false;
};

struct View {
  std::string title;
  Run right;
  Run down;
  std::string_view edges;
};

std::vector<View> choose_views(const ImageHeader& header) {
  const Size& size = header.geometry().size;
  std::vector<View> views{{"xy", {0}, {1}}, {"xz", {0}, {2}}, {"yz", {1}, {2}}};
  if (header.space.placed && header.rank() == max_rank) {
    std::array<Run, max_rank> toward{};
    for (int axis = 0; axis < max_rank; ++axis) {
      const Heading heading = headings(header.geometry())[axis];
      toward[heading.world_axis] = {axis, heading.reversed};
    }
    const auto [left, back, head] = toward;
    const Run feet{head.axis, !head.reversed};
    views = {{"axial", left, back, "RLAP"},
             {"coronal", left, feet, "RLSI"},
             {"sagittal", back, feet, "APSI"}};
  }
  const View first = views.front();
  std::erase_if(views, [&](const View& view) {
    return size[view.right.axis] == 1 || size[view.down.axis] == 1;
  });
  return views.empty() ? std::vector{first} : views;
}

double extent(const Geometry& grid, int axis) {
  return static_cast<double>(grid.size[axis]) * grid.spacing[axis];
}

Panel panel_of(const View& view, const ImageHeader& header, double scale) {
  const Geometry grid = with_rank(header.geometry(), max_rank);
  const int across = max_rank - view.right.axis - view.down.axis;
  const Index middle = grid.size[across] / 2;
  Geometry pixels;
  std::array<Index, 2> lengths{};
  Vector first{};
  first[across] = static_cast<double>(middle);
  for (const int side : {0, 1}) {
    const Run& run = side == 0 ? view.right : view.down;
    const auto length = static_cast<double>(grid.size[run.axis]);
    const double count = std::max(1.0, std::round(extent(grid, run.axis) * scale));
    const double step = (run.reversed ? -length : length) / count;
    first[run.axis] = (run.reversed ? length : 0) - 0.5 + step / 2;
    lengths[side] = static_cast<Index>(count);
    pixels.spacing[side] = std::abs(step) * grid.spacing[run.axis];
    set_axis(pixels, side, step * axis_of(grid, run.axis));
  }
  pixels.size = {lengths[0], lengths[1]};
  pixels.origin = grid.point_at(first);
  return {header.rank() == max_rank ? text(view.title, "  ", "xyz"[across], "=", middle) : "",
          view.edges, pixels};
}

GreyRange window_of(const std::vector<std::vector<double>>& panels) {
  std::vector<double> values;
  for (const std::vector<double>& panel : panels) {
    std::ranges::copy_if(panel, std::back_inserter(values),
                         [](double value) { return std::isfinite(value); });
  }
  if (values.empty()) {
    return {};
  }
  std::ranges::sort(values);
  const auto outliers =
      static_cast<std::size_t>(outlier_share * static_cast<double>(values.size()));
  const GreyRange robust{values[outliers], values[values.size() - 1 - outliers]};
  return robust.black < robust.white ? robust : GreyRange{values.front(), values.back()};
}

}  // namespace

std::vector<Panel> choose_panels(const ImageHeader& header) {
  const std::vector<View> views = choose_views(header);
  double longest = 0;
  for (const View& view : views) {
    longest = std::max({longest, extent(header.geometry(), view.right.axis),
                        extent(header.geometry(), view.down.axis)});
  }
  std::vector<Panel> panels;
  panels.reserve(views.size());
  for (const View& view : views) {
    panels.push_back(panel_of(view, header, (views.size() == 1 ? 2 : 1) * longest_side / longest));
  }
  return panels;
}

Layer::Layer(const ImageHeader& header, const Buffer& frames, bool labels,
             const std::vector<Panel>& panels, int threads)
    : has_labels(labels), channels(header.channels >= 3 ? 3 : 1) {
  const Geometry grid = with_rank(header.geometry(), max_rank);
  ImageView image =
      ImageView(frames.as<void>(), header.type, grid.size, header.channels).with_geometry(grid);
  image.channels = channels;
  for (const Panel& panel : panels) {
    // Voxels enlarged 3 times or more are drawn as blocks, so that the preview shows the image's
    // own samples and not the effect of another interpolation.
    const Vector origin = grid.index_at(panel.grid.origin);
    const auto voxels_along = [&](int side) {
      return length(grid.index_at(panel.grid.origin + step_along(panel.grid, side)) - origin);
    };
    const bool smooth = !has_labels && std::max(voxels_along(0), voxels_along(1)) > 1.0 / 3;
    std::vector<double>& shown = values.emplace_back(channels * panel.grid.size.count());
    resample(image, header.placement(),
             ImageView(shown, panel.grid.size, channels).with_geometry(panel.grid),
             {.kernel = smooth ? Kernel::linear() : Kernel::nearest(),
              .boundary = Boundary::clamp,
              .outside = Outside::fill,
              .fill = NAN,
              .device = Device::cpu(),
              .antialias = smooth,
              .threads = threads});
    for (double& value : shown) {
      value = header.scaling.slope * value + header.scaling.intercept;
    }
  }
  const bool is_photograph = header.content == Content::colour && header.type == ElementType::uint8;
  window = is_photograph ? GreyRange{0, 255} : window_of(values);
}

}  // namespace texwarp::cli
