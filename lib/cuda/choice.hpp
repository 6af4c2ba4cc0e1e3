// Which storage and which sampler a job gets. docs/performance.md has the measurements.
#pragma once

#include "core/overrides.hpp"
#include "cuda/kernels.hpp"
#include "plan/backend.hpp"

namespace texwarp::detail::cuda {

/// A texture, or nothing for linear memory.
struct StoragePlan {
  std::optional<TextureShape> texture;
  int alternating = 0;

  [[nodiscard]] bool is_filtered() const { return texture && texture->filtered; }
};

/// Throws if the spec asks for the hardware filter and cannot have it.
StoragePlan choose_storage(const Spec& spec, const Gpu& gpu);

bool filter_is_quicker(const Spec& spec, const Job& job);

/// Whether the store should hold the samples themselves, and make coefficients only if
/// `sample_in_place` declines.
bool may_sample_in_place(const Spec& spec);

/// Returns the sampler's name, or with nothing done an empty string.
std::string sample_in_place(ImageSampling sampling, const Spec& spec, const Job& job,
                            const Queue& queue);

/// Runs the job on exact coefficients, and returns the sampler's name.
template <class T>
std::string sample_exact(Sampling<T> sampling, const Spec& spec, const Job& job,
                         const Queue& queue);

std::string sample_filtered(const Sampling<float>& sampling, const Job& job, const Queue& queue);

}  // namespace texwarp::detail::cuda
