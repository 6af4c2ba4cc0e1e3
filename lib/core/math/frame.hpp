// Warps of 2-D images (frames) that need no prefilter, and are read in place. Such an image has no
// halo, so where a pixel's taps cross the edge, the boundary rule is applied to each tap.
#pragma once

#include <texwarp/math/task.hpp>

namespace texwarp::detail {

constexpr int most_frame_channels = 4;

/// One image and its output, of one element type.
struct FramePair {
  Array image;
  Array output;
  /// The homography at the start of the chain. It is applied to the output's indices.
  double matrix[3][3];
  bool projective;
  Interval inside[2];
  /// The part of `inside` that is within the image.
  Interval quick[2];
  /// The index in `FrameTask::steps` of the first of this frame's remaining steps.
  int first_step;

  [[nodiscard]] TEXWARP_INLINE Position start(double x, double y) const {
    const auto row = [&](int r) { return matrix[r][0] * x + (matrix[r][1] * y + matrix[r][2]); };
    if (!projective) {
      return {row(0), row(1), 0};
    }
    const double scale = 1 / row(2);
    return {row(0) * scale, row(1) * scale, 0};
  }
};

/// What the frames of a batch share.
struct FrameTask {
  Boundary boundary[2];
  Outside outside;
  bool always_a_sample;
  /// The weights sum to 1, so a pixel whose taps all read the fill value equals the fill value.
  bool blends_to_fill;
  float fill[most_frame_channels];
  double exact_fill[most_frame_channels];
  int width;
  AxisKernel<float> kernel[2];
  /// Added to a coordinate before its floor is taken, as in `QuickAxis`.
  double shift[2];
  /// The steps that follow each frame's homography. Every frame has `step_count` of them.
  const MapStep* steps;
  int step_count;
  /// If the chain is only a pixel map in float32, its x and y arrays, which replace the chain.
  Array map[2];

  [[nodiscard]] TEXWARP_INLINE Position position(const FramePair& frame, int x, int y) const {
    if (map[0].data != nullptr) {
      const auto read = [&](const Array& axis) {
        return static_cast<const float*>(axis.data)[x * axis.stride[0] + y * axis.stride[1]];
      };
      return {read(map[0]), read(map[1]), 0};
    }
    const Position p = frame.start(x, y);
    return step_count > 0 ? apply_steps(steps + frame.first_step, step_count, p.x, p.y, 0) : p;
  }

  [[nodiscard]] TEXWARP_INLINE Axis axis(const FramePair& frame, int a) const {
    return {frame.image.size[a], boundary[a], 0, frame.image.size[a]};
  }

  [[nodiscard]] TEXWARP_INLINE Domain domain(const FramePair& frame) const {
    return {2,
            1,
            {{axis(frame, 0), axis(frame, 1), {1}}},
            outside,
            {{frame.inside[0], frame.inside[1], {-1, 1}}},
            always_a_sample};
  }
};

/// The lattice index of a pixel's first tap, and the fractions that determine its weights.
struct FrameCell {
  Verdict verdict;
  int x;
  int y;
  float fraction_x;
  float fraction_y;
};

/// Finds the cell of any position, applying the outside rule and the boundary.
TEXWARP_OUTLINE FrameCell place_in_frame(const FrameTask& task, const FramePair& frame, double x,
                                         double y) {
  const Domain domain = task.domain(frame);
  Triple<double> p{{x, y, 0}};
  FrameCell placed{judge(domain, p)};
  if (placed.verdict == Verdict::fill || placed.verdict == Verdict::keep) {
    return placed;
  }
  TEXWARP_UNROLL
  for (int a = 0; a < 2; ++a) {
    const Axis& axis = domain.axis[a];
    double along = task.kernel[a].is_nearest() ? nearest_sample(p[a]) : p[a];
    if (is_periodic(axis.boundary) &&
        !(along >= 0 && along <= static_cast<double>(axis.size - 1))) {
      along = axis.fold(along);
    }
    const Cell<float> cell = lattice_cell(along, axis, task.kernel[a], task.width, tie_tolerance);
    (a == 0 ? placed.x : placed.y) =
        static_cast<int>(clamp_to<Index>(cell.first, -task.width, axis.size));
    (a == 0 ? placed.fraction_x : placed.fraction_y) = cell.fraction;

    if (axis.boundary == Boundary::constant && task.blends_to_fill &&
        (cell.first <= -task.width || cell.first >= axis.size)) {
      placed.verdict = Verdict::fill;
    }
  }
  return placed;
}

TEXWARP_INLINE void fill_pixel(const FrameTask& task, const FramePair& frame, Index pixel) {
  const Writer writer{frame.output, {0, task.exact_fill}};
  writer.write_fill(pixel);
}

TEXWARP_OUTLINE int sample_past_edge(int size, Boundary boundary, int lattice) {
  return static_cast<int>(Axis{size, boundary}.sample_at(lattice));
}

/// Adds the taps to `sum` one by one, for each channel. Where a fraction is 0 it skips the taps of
/// weight 0, so that a non-finite sample under one does not spoil the sum.
template <class E, int Width>
TEXWARP_INLINE void sum_frame_taps(const FrameTask& task, const FramePair& frame,
                                   const FrameCell& cell, const float (&weight)[2][Width],
                                   float (&sum)[most_frame_channels]) {
  const Array& image = frame.image;
  const auto sample = [&](int a, int lattice) {
    const auto size = static_cast<int>(image.size[a]);
    if (lattice >= 0 && lattice < size) {
      return lattice;
    }
    return task.boundary[a] == Boundary::clamp
               ? clamp_to(lattice, 0, size - 1)
               : (task.boundary[a] == Boundary::constant
                      ? -1
                      : sample_past_edge(size, task.boundary[a], lattice));
  };
  const auto counts = [&](int a, int k, float w, float fraction) {
    return k >= task.kernel[a].begin && k < task.kernel[a].end && (w != 0 || fraction != 0);
  };
  // A column of -1 stands for the fill value, and -2 for a tap that is skipped.
  int column[Width];
  TEXWARP_UNROLL
  for (int i = 0; i < Width; ++i) {
    column[i] = counts(0, i, weight[0][i], cell.fraction_x) ? sample(0, cell.x + i) : -2;
  }
  TEXWARP_NO_UNROLL
  for (int j = 0; j < Width; ++j) {
    const float down = select(weight[1], j);
    if (!counts(1, j, down, cell.fraction_y)) {
      continue;
    }
    const int y = sample(1, cell.y + j);
    const E* row = static_cast<const E*>(image.data) + max_of(y, 0) * image.stride[1];
    TEXWARP_UNROLL
    for (int i = 0; i < Width; ++i) {
      const E* pixel = row + max_of(column[i], 0) * image.stride[0];
      TEXWARP_UNROLL
      for (int c = 0; c < most_frame_channels; ++c) {
        if (c < image.channels && column[i] > -2) {
          const float value = convert<float>(pixel[c * image.channel_stride]);
          sum[c] += down * weight[0][i] * (y < 0 || column[i] < 0 ? task.fill[c] : value);
        }
      }
    }
  }
}

}  // namespace texwarp::detail
