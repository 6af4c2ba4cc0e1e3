// Queries the CUDA driver, but only if the process has already loaded and started it: until then no
// device memory can exist. This needs no CUDA toolkit, so every build can recognise device
// pointers. It never starts CUDA, which takes a fifth of a second or more.
#pragma once

#include <texwarp/math/array.hpp>

namespace texwarp::detail {

bool cuda_is_started();

Residence residence_of(const void* pointer);

/// Looks up a function of the driver. Returns null if the driver is not loaded, or lacks it.
void* driver_function(const char* name);

}  // namespace texwarp::detail
