#pragma once

#include <memory>
#include <optional>
#include <string>
#include <texwarp/coefficients.hpp>
#include <texwarp/detail/sampler_value.hpp>
#include <texwarp/device.cuh>
#include <texwarp/points.hpp>
#include <texwarp/transform.hpp>

namespace texwarp {

/// A continuous function made from an image: prefilter once, sample many times. It owns its
/// coefficients, so the image may go once the constructor has returned (for device memory: once
/// the stream has got that far).
///
/// The const members are thread-safe. Each call runs on `stream`, or without one on the stream of
/// the options; calls on different streams are ordered after the last `update`. The object may be
/// destroyed while its work is still queued.
class TEXWARP_API Interpolant {
 public:
  explicit Interpolant(const ImageView& image, const Options& options = {});
  /// Kernel, boundary and fill come from `coefficients`, not from `options`. It is a template only
  /// so that a list in braces, which would fit either, means an image.
  template <class = void>
  explicit Interpolant(const Coefficients& coefficients, const Options& options = {})
      : Interpolant(options, coefficients) {}
  Interpolant(Interpolant&& other) noexcept;
  Interpolant& operator=(Interpolant&& other) noexcept;
  ~Interpolant();

  /// `values` has the size `{points.count}` and the channels of the image.
  void sample(const Points& points, const ImageView& values,
              std::optional<Stream> stream = {}) const;

  /// Also the derivatives along each axis of the points, in their units, in one pass. `gradients`
  /// has the size `{rank, points.count}`. They are 0 wherever the outside rule gives the value.
  void gradient(const Points& points, const ImageView& values, const ImageView& gradients,
                std::optional<Stream> stream = {}) const;

  /// Also the second derivatives, of size `{rank, rank, points.count}`. For B-splines from order 2.
  void hessian(const Points& points, const ImageView& values, const ImageView& gradients,
               const ImageView& hessians, std::optional<Stream> stream = {}) const;

  /// Gives each element of `output` the value at `transform` of its point. `output` may have a
  /// lower rank than the image, as a slice of a volume does.
  void resample(const Transform& transform, const ImageView& output,
                std::optional<Stream> stream = {}) const;

  /// Takes new data, and its geometry, into the same storage. Size, type and channels stay. If
  /// memory runs out, the other members throw until an update succeeds.
  void update(const ImageView& image, std::optional<Stream> stream = {});

  /// A small value for a CUDA kernel of your own, such as a `Cubic3D`; see docs/kernels.md. It
  /// serves on any stream until this object is destroyed, which then waits for the device. Throws
  /// if the type does not fit, naming the one that does, or if the coefficients are not on a GPU.
  template <class Sampler>
  [[nodiscard]] Sampler sampler() const {
    Sampler value{};
    detail::copy_sampler(*this, Sampler::form, element_type_of<typename Sampler::Value>(), &value,
                         sizeof value);
    return value;
  }

  /// Never `auto`.
  [[nodiscard]] Device device() const;
  /// What the latest call on this object ran, as text for people.
  [[nodiscard]] std::string path() const;

 private:
  friend detail::SamplerValue detail::sampler_of(const Interpolant& interpolant);

  Interpolant(const Options& options, const Coefficients& coefficients);

  struct State;
  [[nodiscard]] State& state() const;
  std::unique_ptr<State> state_;
};

}  // namespace texwarp
