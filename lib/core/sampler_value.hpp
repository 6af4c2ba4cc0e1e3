// Makes the values that users' kernels take, on the host.
#pragma once

#include <texwarp/detail/sampler_value.hpp>
#include <texwarp/math/discrete_sampler.hpp>

#include "core/spec.hpp"

namespace texwarp::detail {

/// The name of the C++ type whose form and `Value` these are.
std::string sampler_type_name(const SamplerForm& form, ElementType value);

/// Throws if the spec has an option that a sampler cannot follow.
std::string sampler_type_for(const Spec& spec);

/// `resident` is a copy, in device memory, of the `Sampling` or the `DiscreteTask`.
std::vector<std::byte> sampler_bytes(const Spec& spec, const cuda::Texels& texels,
                                     const void* resident);

}  // namespace texwarp::detail
