// Which GPUs there are, and which of them the library can use.
#pragma once

namespace texwarp::detail::cuda {

/// `ordinal`, or for -1 the thread's current device, or if that is unfit the first that is not.
/// Throws if there is no such device.
int usable_ordinal(int ordinal);

/// The lowest compute capability that the kernels were compiled for, as 10 * major + minor.
int oldest_architecture();
/// Whether the driver must compile the kernels for a GPU of this compute capability.
bool needs_ptx(int architecture);

/// Whether the library had started CUDA when this process was forked. This does not start it.
bool is_forked_child();

}  // namespace texwarp::detail::cuda
