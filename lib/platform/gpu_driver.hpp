// Asks the CUDA driver, but only if the process has loaded and started it: until then there is no
// device memory. This needs no toolkit, so every build can tell device memory, and it does not
// start CUDA, which takes a fifth of a second or more.
#pragma once

#include <texwarp/math/array.hpp>

namespace texwarp::detail {

bool cuda_is_started();

Residence residence_of(const void* pointer);

/// Null if the driver is not loaded, or has no such function.
void* driver_function(const char* name);

}  // namespace texwarp::detail
