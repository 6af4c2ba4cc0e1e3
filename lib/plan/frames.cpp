#include "plan/frames.hpp"

#include <algorithm>
#include <cstring>

#include "core/affine_map.hpp"

namespace texwarp::detail {
namespace {

using Homography = double[3][3];

/// Multiplies `matrix` on the left by the homography whose rows are the x and y rows of `map`, and
/// `divisor`.
void append(Homography& matrix, const AffineMap& map, const double* divisor) {
  const double* rows[] = {map.m[0], map.m[1], divisor};
  Homography product{};
  for (int r = 0; r < 3; ++r) {
    for (int c = 0; c < 3; ++c) {
      product[r][c] =
          rows[r][0] * matrix[0][c] + rows[r][1] * matrix[1][c] + rows[r][3] * matrix[2][c];
    }
  }
  std::memcpy(matrix, product, sizeof product);
}

/// The steps after the leading projective ones, which cannot be merged into the homography.
std::span<const MapStep> rest_of_chain(const Request& request, const Item& item) {
  const std::span<const MapStep> steps = request.steps_of(item);
  const auto is_projective = [](const MapStep& step) { return step.kind == MapStep::Kind::divide; };
  return {std::ranges::find_if_not(steps, is_projective), steps.end()};
}

}  // namespace

bool can_read_in_place(const Request& request) {
  const Spec& spec = request.spec;
  const auto fits = [](const Array& array) {
    return static_cast<double>(std::max(array.size[0], array.size[1])) < farthest_quick;
  };
  const bool sums = spec.method == Method::spline || spec.method == Method::nearest;
  if (!(sums && spec.domain.rank == 2 && request.store == nullptr && !spec.is_wide() &&
        spec.poles[0].count + spec.poles[1].count == 0 && spec.width <= widest_frame_kernel &&
        !spec.clip && !spec.argmax && spec.rounding == Rounding::nearest && !request.smoothing &&
        !request.has_points() && spec.domain.channels <= most_frame_channels &&
        request.output.type == spec.image_type && !request.overwrites_image)) {
    return false;
  }
  const std::size_t rest = rest_of_chain(request, request.item(0)).size();
  return fits(request.image()) && fits(request.output) &&
         std::ranges::all_of(request.items, [&](const Item& item) {
           return fits(item.image) && fits(item.output) &&
                  rest_of_chain(request, item).size() == rest;
         });
}

FramePair frame_of(const Request& request, const Item& item) {
  constexpr double no_divisor[] = {0, 0, 0, 1};
  const Domain& domain = request.spec.domain;
  FramePair frame{item.image, item.output, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (int a = 0; a < 2; ++a) {
    frame.inside[a] = request.spec.given_inside ? domain.inside[a]
                                                : inside_of(item.image.size[a], domain.outside);
    frame.quick[a] = {std::max(frame.inside[a].low, -0.5),
                      std::min(frame.inside[a].high, static_cast<double>(item.image.size[a]))};
  }
  append(frame.matrix, item.affine, no_divisor);
  const std::size_t leading = item.step_count - rest_of_chain(request, item).size();
  for (const MapStep& step : request.steps_of(item).first(leading)) {
    append(frame.matrix, step.before, step.numbers);
    append(frame.matrix, step.after, no_divisor);
  }
  frame.projective = leading > 0;
  frame.first_step = item.first_step + static_cast<int>(leading);
  return frame;
}

FrameTask make_frame_task(const Request& request) {
  const Spec& spec = request.spec;
  FrameTask task{.boundary = {spec.domain.axis[0].boundary, spec.domain.axis[1].boundary},
                 .outside = spec.domain.outside,
                 .always_a_sample = spec.domain.always_a_sample,
                 .blends_to_fill = true,
                 .width = spec.width,
                 .steps = request.steps.data(),
                 .step_count = static_cast<int>(rest_of_chain(request, request.item(0)).size())};
  for (int a = 0; a < 2; ++a) {
    task.kernel[a] = polynomials_of<float>(spec.kernel[a], spec.width);
    task.shift[a] = quick_axis(spec.domain, a, task.kernel[a], spec.width).shift;
    task.blends_to_fill =
        task.blends_to_fill && spec.kernel[a].normalisation() == Normalisation::unit_sum;
  }
  for (int c = 0; c < spec.domain.channels; ++c) {
    task.exact_fill[c] = spec.fill[spec.fill.size() > 1 ? c : 0];
    task.fill[c] = static_cast<float>(task.exact_fill[c]);
  }
  if (request.steps.size() == 1 && request.steps[0].kind == MapStep::Kind::pixel_map) {
    const MapStep& step = request.steps[0];
    if (step.arrays[0].type == ElementType::float32 &&
        step.arrays[1].type == ElementType::float32 && step.arrays[2].data == nullptr &&
        !step.variant && is_identity(step.after)) {
      task.map[0] = step.arrays[0];
      task.map[1] = step.arrays[1];
      task.step_count = 0;
    }
  }
  return task;
}

}  // namespace texwarp::detail
