// What samplers read on a GPU: the coefficients of a request's images, or their samples.
#pragma once

#include "core/math/image_texels.hpp"
#include "cuda/antialias/levels.hpp"
#include "cuda/paths.hpp"

namespace texwarp::detail::cuda {

enum class Storage {
  image,     ///< The caller's image, read in place.
  samples,   ///< A packed copy of the samples.
  linear,    ///< Coefficients in linear memory.
  texture,   ///< Coefficients in a layered texture.
  filtered,  ///< Coefficients in a texture for the hardware filter.
};

struct Stored {
  Storage storage;
  /// The samples or coefficients, unless they are in a texture.
  Array array;
  Texels texels;
  cudaSurfaceObject_t surface;
  bool half;
  FillValues fill;
  /// The range of values of each image, or null if it is not needed.
  Range* ranges;

  /// The name of the storage, as `path()` reports it.
  [[nodiscard]] std::string_view name() const;
};

/// Takes the memory from the scratch. Throws if a filtered texture is past the GPU's limits.
Stored reserve(const Request& request, Storage storage, const Queue& queue);
void load(Stored& stored, const Request& request, const Items& items, const Queue& queue);

/// Prefilters each image into `to`, including the halo. `to.array` may overlap the source.
void prefilter(const Request& request, const Items& items, const Stored& to, const Queue& queue);

struct GpuStore : Store {
  Stored stored;
  /// For `Precision::fast`: a second copy of the coefficients, for jobs at which the hardware
  /// filter is quicker.
  std::optional<Stored> filtered;
  /// For `antialias` through the texture unit.
  std::optional<Mips> mips;
};

/// A request's task, and the data that it samples. That is the Interpolant's store if the request
/// has one. Otherwise the constructor loads the request's images into the given storage.
struct Input {
  Input(const Request& request, Storage storage, const Queue& queue);

  Task task;
  Stored stored;
};

/// Skips computing the kernel's polynomials in a rehearsal, which does not need them.
template <class T>
SplineTask<T> spline_task(const Task& task, const Spec& spec, const Queue& queue) {
  return {task, spec.width,
          queue.is_rehearsal() ? Triple<AxisKernel<T>>{} : polynomials_of<T>(spec)};
}

inline ImageSampling sampling_in_place(const Request& request, const Queue& queue) {
  const Input input(request, Storage::image, queue);
  return {spline_task<float>(input.task, request.spec, queue),
          {request.image(), request.spec.domain.axis, input.stored.fill}};
}

/// Whether the request is for an affine grid on a volume that can be sampled directly, with no
/// prefilter or copy.
bool can_sample_in_place(const Request& request);

/// Calls `sample(sampling)` with the coefficients, smoothed if the request has that, and returns
/// the name of their storage.
template <class T, class Sample>
std::string_view with_coefficients(const Request& request, const Queue& queue, const Sample& sample,
                                   Storage storage = Storage::linear) {
  const Input input(request, storage, queue);
  Sampling<T> sampling{spline_task<T>(input.task, request.spec, queue), input.stored.texels};
  if (request.smoothing) {
    smooth(sampling, request, queue);
  }
  sample(sampling);
  return input.stored.name();
}

/// The same, in float or double according to the request's compute type.
template <class Sample>
std::string_view with_any_coefficients(const Request& request, const Queue& queue,
                                       const Sample& sample) {
  return request.spec.is_wide() ? with_coefficients<double>(request, queue, sample)
                                : with_coefficients<float>(request, queue, sample);
}

}  // namespace texwarp::detail::cuda
