#pragma once

#include <memory>
#include <optional>
#include <string>
#include <texwarp/options.hpp>
#include <texwarp/transform.hpp>

namespace texwarp {

/// Scratch memory that you supply for a run. It must be on the plan's device, and aligned to 256
/// bytes.
struct Workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// A `resample` job that is prepared once and run many times, with new arrays and new numbers in
/// the transform. Once it has a workspace, a run on device arrays neither allocates device memory
/// nor waits for the GPU, and can be captured in a CUDA graph.
class TEXWARP_API Plan {
 public:
  /// Looks only at the arrays' layouts, and reads no data. If the data pointers are null, the
  /// arrays are assumed to be on the device that the options name.
  Plan(const ImageView& image, const Transform& transform, const ImageView& output,
       const Options& options = {});
  Plan(Plan&& other) noexcept;
  Plan& operator=(Plan&& other) noexcept;
  ~Plan();

  /// Runs the job on `stream`, or by default on the stream of the options. All arrays, including
  /// fields, must have the planned sizes, types, channels, items and strides. The transform must
  /// have the planned kinds of steps.
  ///
  /// Unless you give a `workspace` or `Options::allocator`, the first run allocates a workspace
  /// that the plan keeps. Runs that share it execute one after another, whatever their threads and
  /// streams. A CUDA graph does not keep that order, so give each run on a parallel branch its own
  /// workspace.
  void run(const ImageView& image, const Transform& transform, const ImageView& output,
           std::optional<Stream> stream = {}, const Workspace& workspace = {}) const;

  /// The size of the workspace that a run needs. It is enough for any numbers in the transform,
  /// unless they change the antialiasing filter.
  [[nodiscard]] std::size_t workspace_bytes() const;
  /// Names the device and the path (the implementation) that runs for the planned transform, as
  /// text for display.
  [[nodiscard]] std::string path() const;
  /// The device that the plan runs on. It is never `auto`.
  [[nodiscard]] Device device() const;

 private:
  struct State;
  [[nodiscard]] State& state() const;
  std::unique_ptr<State> state_;
};

}  // namespace texwarp
