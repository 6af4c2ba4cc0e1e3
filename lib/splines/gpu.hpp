// Splines on GPUs, as the rest of the library sees them. A build without CUDA has this too.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/backend.hpp"
#include "splines/lookup.hpp"

namespace texwarp::detail::cuda {

/// The copies of one table, each uploaded when its GPU first needs it.
class SplineCopies {
 public:
  virtual ~SplineCopies() = default;

  /// Returns what ran, for `path()`. With `Outside::keep`, some columns are not written.
  virtual std::string sample(SplineLookup lookup, Outside unwritten, int ordinal,
                             const Context& context) = 0;
  /// The table, complete, for kernels that the library knows nothing of.
  virtual const char* lend(int ordinal, const Context& context) = 0;
};

/// `table` outlives the result. This does not start CUDA.
std::unique_ptr<SplineCopies> make_spline_copies(const std::vector<char>& table);

/// The data of `packed_like(array)`, for an array in device memory.
std::vector<std::byte> download_packed(const Array& array, const Context& context);

}  // namespace texwarp::detail::cuda
