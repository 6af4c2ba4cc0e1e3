#include "plan/frames.hpp"

#include <algorithm>
#include <cstring>

#include "core/affine_map.hpp"
#include "core/overrides.hpp"

namespace texwarp::detail {
namespace {

using Homography = double[3][3];

/// Makes `matrix` be followed by the x and y rows of `map`, over the row `divisor`.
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

bool same(const AffineMap& a, const AffineMap& b) {
  return std::ranges::equal(a.m, b.m, std::ranges::equal);
}

bool same_step(const MapStep& a, const MapStep& b) {
  return a.kind == b.kind && a.variant == b.variant && same(a.before, b.before) &&
         same(a.after, b.after) && std::ranges::equal(a.numbers, b.numbers) &&
         std::ranges::equal(a.arrays.at, b.arrays.at, same_array);
}

}  // namespace

bool can_read_in_place(const Spec& spec, const Array& image, const Job& job) {
  const Overrides& forced = overrides();
  const auto fits = [](const Array& array) {
    return static_cast<double>(std::max(array.size[0], array.size[1])) < farthest_quick;
  };
  const bool sums = spec.method == Method::spline || spec.method == Method::nearest;
  return sums && spec.domain.rank == 2 && !spec.is_wide() &&
         spec.poles[0].count + spec.poles[1].count == 0 && spec.width <= widest_frame_kernel &&
         !spec.clip && !spec.argmax && spec.rounding == Rounding::nearest && !job.smoothing &&
         !job.is_batch() && image.channels <= most_frame_channels &&
         job.output.type == image.type && job.output.elements() > 0 && fits(image) &&
         fits(job.output) && forced.sampler == Sampler::automatic &&
         forced.storage == Storage::automatic && !overlap(image, job.output);
}

bool FrameBatch::conflicts(const FramePair& frame, const Spans& own) const {
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const FramePair& other = frames[i];
    if ((own.output.meets(spans[i].output) && overlap(frame.output, other.output)) ||
        (own.output.meets(spans[i].image) && overlap(frame.output, other.image)) ||
        (own.image.meets(spans[i].output) && overlap(frame.image, other.output))) {
      return true;
    }
  }
  return false;
}

bool FrameBatch::add(const Spec& frame_spec, const Array& image, const Job& job) {
  constexpr double no_divisor[] = {0, 0, 0, 1};
  constexpr std::size_t most_frames = 1024;
  FramePair frame{image,
                  job.output,
                  {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                  false,
                  {frame_spec.domain.inside[0], frame_spec.domain.inside[1]}};
  for (int a = 0; a < 2; ++a) {
    frame.quick[a] = {std::max(frame.inside[a].low, -0.5),
                      std::min(frame.inside[a].high, static_cast<double>(image.size[a]))};
  }
  append(frame.matrix, job.mapping.affine, no_divisor);
  auto rest = job.steps.begin();
  for (; rest != job.steps.end() && rest->kind == MapStep::Kind::divide; ++rest) {
    append(frame.matrix, rest->before, rest->numbers);
    append(frame.matrix, rest->after, no_divisor);
    frame.projective = true;
  }
  const Spans own{span_of(image), span_of(job.output)};
  if (frames.empty()) {
    spec = &frame_spec;
    first_job = &job;
    steps.assign(rest, job.steps.end());
  } else if (frames.size() == most_frames || image.type != spec->image_type ||
             image.channels != spec->domain.channels || first_job->must_be_separable() ||
             job.must_be_separable() ||
             !std::equal(rest, job.steps.end(), steps.begin(), steps.end(), same_step) ||
             conflicts(frame, own)) {
    return false;
  }
  frames.push_back(frame);
  spans.push_back(own);
  return true;
}

FrameTask make_frame_task(const Spec& spec, const std::vector<MapStep>& placed) {
  FrameTask task{.boundary = {spec.domain.axis[0].boundary, spec.domain.axis[1].boundary},
                 .outside = spec.domain.outside,
                 .always_a_sample = spec.domain.always_a_sample,
                 .blends_to_fill = true,
                 .width = spec.width,
                 .steps = placed.data(),
                 .step_count = static_cast<int>(placed.size())};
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
  if (placed.size() == 1 && placed[0].kind == MapStep::Kind::pixel_map) {
    const auto& arrays = placed[0].arrays;
    if (arrays[0].type == ElementType::float32 && arrays[1].type == ElementType::float32 &&
        arrays[2].data == nullptr && !placed[0].variant && same(placed[0].after, identity_map)) {
      task.map[0] = arrays[0];
      task.map[1] = arrays[1];
      task.step_count = 0;
    }
  }
  return task;
}

}  // namespace texwarp::detail
