#pragma once

#include <memory>
#include <optional>
#include <string>
#include <texwarp/options.hpp>
#include <texwarp/transform.hpp>

namespace texwarp {

/// Scratch memory that the caller lends: on the plan's device, and aligned to 256 bytes.
struct Workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// `resample`, made ready once and run many times, with new arrays and new numbers in the
/// transform. Once warm, a run on device memory neither allocates there nor waits, and can be
/// captured in a CUDA graph.
class TEXWARP_API Plan {
 public:
  /// Reads no data. If the data pointers are null, the arrays are taken to be on the device that
  /// the options name.
  Plan(const ImageView& image, const Transform& transform, const ImageView& output,
       const Options& options = {});
  Plan(Plan&& other) noexcept;
  Plan& operator=(Plan&& other) noexcept;
  ~Plan();

  /// The arrays, fields included, must have the planned sizes, types, channels, items and strides,
  /// and the transform the planned kinds of steps. Without `stream` it runs on that of the options.
  ///
  /// Without `workspace` or an allocator in the options, the first run allocates a workspace that
  /// the plan keeps. Runs that share it take turns, on whatever threads and streams. In a graph
  /// they do not, so runs on parallel branches each need their own.
  void run(const ImageView& image, const Transform& transform, const ImageView& output,
           std::optional<Stream> stream = {}, const Workspace& workspace = {}) const;

  /// Enough for any numbers in the transform, unless they change a low-pass filter.
  [[nodiscard]] std::size_t workspace_bytes() const;
  /// What runs for the planned numbers, as text for people. It starts with the device's name.
  [[nodiscard]] std::string path() const;
  /// Never `auto`.
  [[nodiscard]] Device device() const;

 private:
  struct State;
  [[nodiscard]] State& state() const;
  std::unique_ptr<State> state_;
};

}  // namespace texwarp
