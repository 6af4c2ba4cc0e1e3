# The slowest to compile come first.
target_sources(texwarp PRIVATE
  prefilter/prefilter.cu
  grid/loads.cu
  grid/fetches.cu
  grid/general.cu
  grid/discrete.cu
  grid/tiles.cu
  grid/frames.cu
  grid/byte_frames.cu
  grid/filtered_frames.cu
  separable/area_frames.cu
  separable/class_scores.cu
  points/bricks.cu
  separable/marching.cu
  separable/passes.cu
  points/binning.cu
  runtime/elements.cu
  backend.cpp
  runtime/census.cpp
  choice.cpp
  runtime/context.cpp
  prefilter/filter_layout.cpp
  runtime/gpu.cpp
  runtime/pinned.cpp
  runtime/runtime.cpp
  runtime/staging.cpp
  prefilter/store.cpp
  runtime/texture.cpp
  grid/tile_plan.cpp)
target_link_libraries(texwarp PRIVATE CUDA::cudart_static)
target_compile_options(texwarp PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
# It computes with subnormals, which a parent project's --use_fast_math would flush to 0.
set_source_files_properties(grid/byte_frames.cu TARGET_DIRECTORY texwarp
  PROPERTIES COMPILE_OPTIONS --ftz=false)
