// Which GPUs there are, and which of them the library can use.
#pragma once

namespace texwarp::detail::cuda {

/// Checks and returns `ordinal`. For -1, returns the thread's current device, or the first usable
/// one if the current one is not usable. Throws if there is no such device.
int usable_ordinal(int ordinal);

/// The lowest compute capability that the kernels were compiled for, as 10 * major + minor.
int oldest_architecture();
/// Whether the driver must compile the kernels for a GPU of this compute capability.
bool needs_ptx(int architecture);

/// Whether this process was forked after the library had initialised CUDA. Asking does not
/// initialise it.
bool is_forked_child();

}  // namespace texwarp::detail::cuda
