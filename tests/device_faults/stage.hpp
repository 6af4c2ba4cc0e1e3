// Calls that between them take every way through the CUDA back end, and the arrays that they need.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <texwarp/texwarp.hpp>
#include <vector>

#include "support/overrides.hpp"

namespace texwarp::test {

/// False under the stand-in for CUDA, where no value can be checked.
bool kernels_run();

struct Stage;

struct Scenario {
  /// Holds "OverItsImage" if the output is the input.
  const char* name;
  /// Part of `path()` after an undisturbed call.
  const char* path;
  void (*call)(Stage&);
  Size size;
  Options options{};
  Overrides forced{};
  Index channels = 1;
  ElementType type = ElementType::float32;
};

const std::vector<Scenario>& scenarios();
const Scenario& scenario_named(std::string_view name);

/// The same memory as so many items, cut along its last axis.
ImageView as_batch(ImageView view, Index items);

enum class Where { host, device };

/// The library works on the default stream for arrays on the host, and else on one of the stage's.
struct Stage {
  Stage(const Scenario& played, Where arrays, Device device = Device::cuda());

  /// Gives the output its first contents again, and so must come before `run`.
  void rewind() const;
  void run();
  /// Gives the image, the field and the points other values, in the same memory.
  void renew();
  /// `resample`, or `plan` if `through_a_plan`.
  void warp(const ImageView& from, const Transform& transform, const ImageView& to);
  /// Destroys what the calls have made.
  void clear();
  /// As shares of the image's range.
  [[nodiscard]] std::vector<float> outputs() const;

  const Scenario& scenario;
  Options options;
  ImageView image;
  /// Of the image's size.
  ImageView output;
  Points points;
  /// For `points`, at the start of `output`.
  ImageView values;
  DisplacementField field;
  bool through_a_plan = false;
  /// Made by the first call that gets so far.
  std::optional<Plan> plan;
  std::optional<Interpolant> function;
  std::optional<CubicSpline> spline;

 private:
  ImageView allocate(ElementType type, Index channels);
  void fill_with_noise(const ImageView& array, float most);
  void copy(void* to, const void* from, std::size_t bytes) const;

  Where where_;
  ImageView coordinates_;
  unsigned seed_ = 0;
  std::shared_ptr<CUstream_st> stream_;
  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace texwarp::test
