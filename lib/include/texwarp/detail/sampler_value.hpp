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
  /// The name of the sampler's C++ type.
  std::string type;
  std::vector<std::byte> bytes;
};

/// Returns the interpolant's sampler, whatever its type.
TEXWARP_API SamplerValue sampler_of(const Interpolant& interpolant);

/// Copies the interpolant's sampler to `to`. Throws unless its type has this form and value type.
TEXWARP_API void copy_sampler(const Interpolant& interpolant, const SamplerForm& form,
                              ElementType value, void* to, std::size_t size);

}  // namespace texwarp::detail
