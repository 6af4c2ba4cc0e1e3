// A GPU's table of paths. docs/performance.md has the measurements behind its order.
#include "cuda/paths.hpp"

namespace texwarp::detail::cuda {

std::span<const Path* const> Gpu::paths() const {
  static constexpr const Path* table[] = {&walked_values,
                                          &means_of_cells,
                                          &filtered_frames,
                                          &resized_frames,
                                          &byte_frames,
                                          &discrete_columns,
                                          &linear_columns,
                                          &frames_in_place,
                                          &discrete_in_place,
                                          &discrete,
                                          &binned_hardware,
                                          &hardware_columns,
                                          &hardware,
                                          &class_scores,
                                          &tiles_in_place,
                                          &marching,
                                          &strips,
                                          &separable,
                                          &tiles,
                                          &binned_tiles,
                                          &binned_gather,
                                          &gather_columns,
                                          &load_columns,
                                          &gather,
                                          &binned_gradients,
                                          &gradients,
                                          &binned_general,
                                          &general,
                                          &prefilter_alone,
                                          &load_store,
                                          &queries,
                                          &anisotropic,
                                          &probes,
                                          &derivative,
                                          &adjoint,
                                          &walked_gradients,
                                          &position_gradients};
  return table;
}

}  // namespace texwarp::detail::cuda
