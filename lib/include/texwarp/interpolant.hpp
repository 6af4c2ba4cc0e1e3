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

/// An image as a continuous function: it is prefiltered once, and can be sampled many times. It
/// owns its coefficients, so you may free the image once the constructor has returned. For an image
/// in device memory, the stream must also have finished the constructor's work.
///
/// The const members are thread-safe. Each call runs on its `stream` argument, or by default on the
/// stream of the options. Whatever its stream, a call is ordered after the latest `update`. The
/// object may be destroyed while its work is still queued.
class TEXWARP_API Interpolant {
 public:
  explicit Interpolant(const ImageView& image, const Options& options = {});
  /// Starts from the result of `prefilter`. The kernel, boundary and fill come from `coefficients`,
  /// not from `options`. This is a template only so that a braced list, which would fit either
  /// constructor, is taken as an image.
  template <class = void>
  explicit Interpolant(const Coefficients& coefficients, const Options& options = {})
      : Interpolant(options, coefficients) {}
  Interpolant(Interpolant&& other) noexcept;
  Interpolant& operator=(Interpolant&& other) noexcept;
  ~Interpolant();

  /// Writes the value at each point. `values` has the size `{points.count}` and the channels of the
  /// image.
  void sample(const Points& points, const ImageView& values,
              std::optional<Stream> stream = {}) const;

  /// Writes the values and the first derivatives in one pass. The derivatives are with respect to
  /// the points' coordinates, and are 0 wherever `Options::outside` supplies the value. `gradients`
  /// has the size `{rank, points.count}`.
  void gradient(const Points& points, const ImageView& values, const ImageView& gradients,
                std::optional<Stream> stream = {}) const;

  /// Like `gradient`, and also writes the second derivatives to `hessians`, which has the size
  /// `{rank, rank, points.count}`. The kernel must be a B-spline of order 2 or more.
  void hessian(const Points& points, const ImageView& values, const ImageView& gradients,
               const ImageView& hessians, std::optional<Stream> stream = {}) const;

  /// Sets the element of `output` at each point p to the image's value at `transform(p)`. `output`
  /// may have a lower rank than the image, as a slice of a volume does.
  void resample(const Transform& transform, const ImageView& output,
                std::optional<Stream> stream = {}) const;

  /// Loads a new image and its geometry into the existing storage. The size, type and channels must
  /// stay the same. If memory runs out, the other members throw until an update succeeds.
  void update(const ImageView& image, std::optional<Stream> stream = {});

  /// Returns a sampler, such as a `Cubic3D`, to pass by value to your own CUDA kernel; see
  /// docs/kernels.md. It is valid on any stream until this object is destroyed, and the destructor
  /// then waits for the device. Throws if the coefficients are not on a GPU, or if `Sampler` is the
  /// wrong type, in which case the message names the right one.
  template <class Sampler>
  [[nodiscard]] Sampler sampler() const {
    Sampler value{};
    detail::copy_sampler(*this, Sampler::form, element_type_of<typename Sampler::Value>(), &value,
                         sizeof value);
    return value;
  }

  /// The device that holds the coefficients. It is never `auto`.
  [[nodiscard]] Device device() const;
  /// Names the path (the implementation) that this object's latest call used, as text for display.
  [[nodiscard]] std::string path() const;

 private:
  friend detail::SamplerValue detail::sampler_of(const Interpolant& interpolant);

  Interpolant(const Options& options, const Coefficients& coefficients);

  struct State;
  [[nodiscard]] State& state() const;
  std::unique_ptr<State> state_;
};

}  // namespace texwarp
