// Builds, on the host, the sampler objects that users pass to their own CUDA kernels.
#pragma once

#include <texwarp/detail/sampler_value.hpp>
#include <texwarp/math/discrete_sampler.hpp>

#include "core/spec.hpp"

namespace texwarp::detail {

/// The name of the C++ sampler type that has this form, and `value` as its `Value` type.
std::string sampler_type_name(const SamplerForm& form, ElementType value);

/// Throws if the spec has an option that a sampler cannot follow.
std::string sampler_type_for(const Spec& spec);

/// `resident` is a copy, in device memory, of the `Sampling` or the `DiscreteTask`.
std::vector<std::byte> sampler_bytes(const Spec& spec, const cuda::Texels& texels,
                                     const void* resident);

}  // namespace texwarp::detail
