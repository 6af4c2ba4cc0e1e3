#pragma once

#include <cstddef>
#include <string>
#include <texwarp/detail/export.hpp>
#include <texwarp/device/sampler_state.hpp>
#include <vector>

namespace texwarp {
class Interpolant;
}

namespace texwarp::detail {

/// A sampler whose type is known only at run time.
struct SamplerValue {
  /// As it is written in C++.
  std::string type;
  std::vector<std::byte> bytes;
};

/// The sampler that fits.
TEXWARP_API SamplerValue sampler_of(const Interpolant& interpolant);

/// Throws if it is not the type with this form and `Value`.
TEXWARP_API void copy_sampler(const Interpolant& interpolant, const SamplerForm& form,
                              ElementType value, void* to, std::size_t size);

}  // namespace texwarp::detail
