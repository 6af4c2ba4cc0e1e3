// One image onto one grid: the work of `texwarp resample` and `texwarp ants`.
#pragma once

#include "io/job/modulation.hpp"
#include "io/job/prepared.hpp"
#include "io/job/storage.hpp"
#include "io/job/turning.hpp"

namespace texwarp::io {

/// What several channels are, where the user says so.
enum class Values { unsaid, vectors, channels };

struct JobRequest {
  /// Of the output.
  Space space;
  /// Where the input's samples lie, in the rank of the output.
  Geometry samples;
  Transform transform;
  /// Empty, or one for each frame, to act after `transform`.
  std::vector<Affine> frame_transforms;
  StorageWishes storage;
  Values values = Values::unsaid;
  /// The steps of `transform`, if values are scaled by its Jacobian.
  std::optional<TransformSteps> modulating;
  /// Under `Outside::keep`: an image on the output's grid, whose values are kept.
  ImageReader* background = nullptr;
  Tell warn = tell_nobody;

  // The habits of a peer, for a drop-in.
  LocalMaps maps = inverse_jacobians;
  Holes holes = Holes::keep_their_place;
  /// The value outside the image, if it is not the fill that a constant boundary reads.
  std::optional<double> beyond;
};

struct JobTimes {
  /// What the library ran.
  std::string path;
  double read_ms = 0;
  double resample_ms = 0;
  /// A part of `resample_ms`.
  double prefilter_ms = 0;
};

/// The result is read like a file: each `read` takes frames of the input and resamples them.
class Job final : public ImageReader {
 public:
  /// Throws if the request cannot be met; nothing more of the input has been read then.
  Job(Source source, JobRequest request);

  [[nodiscard]] const ImageHeader& input() const { return source_.header(); }
  /// At most `frames_per_batch`.
  Buffer read(Index count) override {
    return read(count, [] {});
  }
  /// Calls `on_sampling` when the input has been read.
  Buffer read(Index count, const std::function<void()>& on_sampling);

  /// Whether any sample of the first frame lies in the input.
  [[nodiscard]] bool meets_input() const;
  [[nodiscard]] Index frames_per_batch() const;
  [[nodiscard]] const JobTimes& times() const { return times_; }

 private:
  /// Returns the axes that the vectors or tensors of the output run along, if it has any.
  std::optional<Basis> choose_turning();
  void turn_gradients();
  /// Of `count` frames from `first` on.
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
