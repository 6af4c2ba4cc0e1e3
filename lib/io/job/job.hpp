// Resamples one image onto one grid, for `texwarp resample` and `texwarp ants`.
#pragma once

#include "io/job/modulation.hpp"
#include "io/job/prepared.hpp"
#include "io/job/storage.hpp"
#include "io/job/turning.hpp"

namespace texwarp::io {

/// Whether the user says that the channels are vectors, which turn with the image, or plain
/// channels.
enum class Values { unsaid, vectors, channels };

struct JobRequest {
  /// The output's space.
  Space space;
  /// Where the input's samples lie, in the rank of the output.
  Geometry samples;
  Transform transform;
  /// Empty, or one for each frame, to act after `transform`.
  std::vector<Affine> frame_transforms;
  StorageWishes storage;
  Values values = Values::unsaid;
  /// If set, values are scaled by the Jacobian determinant of these steps, which are `transform`'s.
  std::optional<TransformSteps> modulating;
  /// Under `Outside::keep`: an image on the output's grid, whose values are kept.
  ImageReader* background = nullptr;
  Tell warn = tell_nobody;

  // The rest lets a drop-in, such as `texwarp ants`, copy the behaviour of the program it replaces.
  LocalMaps maps = inverse_jacobians;
  Holes holes = Holes::keep_their_place;
  /// The value for outputs outside the image, if it differs from the fill of a constant boundary.
  std::optional<double> beyond;
};

struct JobTimes {
  /// The name of the library's path that ran.
  std::string path;
  double read_ms = 0;
  double resample_ms = 0;
  /// A part of `resample_ms`.
  double prefilter_ms = 0;
};

/// The result is read like a file: each `read` takes frames of the input and resamples them.
class Job final : public ImageReader {
 public:
  /// Throws if the request cannot be met. It reads no frames of the input.
  Job(Source source, JobRequest request);

  [[nodiscard]] const ImageHeader& input() const { return source_.header(); }
  /// `count` must be at most `frames_per_batch`.
  Buffer read(Index count) override {
    return read(count, [] {});
  }
  /// Calls `on_sampling` when the input has been read.
  Buffer read(Index count, const std::function<void()>& on_sampling);

  /// Whether any sample of the output's first frame lies inside the input.
  [[nodiscard]] bool meets_input() const;
  [[nodiscard]] Index frames_per_batch() const;
  [[nodiscard]] const JobTimes& times() const { return times_; }

 private:
  /// Sets `turning_` if vectors or tensors must be turned. Returns the axes that their components
  /// have in the output; empty if the image holds neither.
  std::optional<Basis> choose_turning();
  void turn_gradients();
  /// The transform for `count` frames from `first` on, including their `frame_transforms`.
  [[nodiscard]] Transform motion_of(Index first, Index count = 1) const;
  [[nodiscard]] Buffer resampled(const PreparedFrames& frames, Index count);
  void sample(const ImageView& image, const ImageView& result, Options options);
  /// For the next frame: a byte for each sample, which is 1 where it lies in the input.
  [[nodiscard]] Buffer inside() const;
  void paste_background(const Buffer& result);

  JobRequest request_;
  Source source_;
  std::optional<Turning> turning_;
  std::optional<Modulation> modulation_;
  Storage storage_;
  double shrink_ = 1;
  Index next_frame_ = 0;
  JobTimes times_;
};

}  // namespace texwarp::io
