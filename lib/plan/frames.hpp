// Gathers the one-call jobs that can read their images in place into batches.
#pragma once

#include <texwarp/math/frame.hpp>
#include <vector>

#include "core/job.hpp"

namespace texwarp::detail {

/// Whether the job is a 2-D grid that needs no coefficients, and has no option that only they
/// allow.
bool can_read_in_place(const Spec& spec, const Array& image, const Job& job);

/// The taps of a frame are limited to this.
constexpr int widest_frame_kernel = 8;

struct FrameBatch {
  /// Of the first frame. The options are the same for all.
  const Spec* spec = nullptr;
  const Job* first_job = nullptr;
  /// What follows each frame's own homography.
  std::vector<MapStep> steps;
  std::vector<FramePair> frames;
  struct Spans {
    Span image;
    Span output;
  };
  /// Of each frame.
  std::vector<Spans> spans;

  /// Frames run at once, so none may write what another reads or writes.
  [[nodiscard]] bool conflicts(const FramePair& frame, const Spans& own) const;

  /// False, with nothing added, if the frame cannot run together with those so far.
  bool add(const Spec& frame_spec, const Array& image, const Job& job);
};

/// `placed` are the batch's steps with their arrays in the back end's memory. The task points at
/// them; a back end whose kernels cannot read the host replaces that pointer.
FrameTask make_frame_task(const Spec& spec, const std::vector<MapStep>& placed);

}  // namespace texwarp::detail
