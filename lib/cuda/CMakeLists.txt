# The slowest to compile come first.
target_sources(texwarp PRIVATE
  prefilter.cu
  loads.cu
  fetches.cu
  general.cu
  discrete.cu
  tiles.cu
  frames.cu
  byte_frames.cu
  filtered_frames.cu
  area_frames.cu
  class_scores.cu
  bricks.cu
  marching.cu
  passes.cu
  binning.cu
  elements.cu
  backend.cpp
  census.cpp
  choice.cpp
  context.cpp
  filter_layout.cpp
  gpu.cpp
  pinned.cpp
  runtime.cpp
  staging.cpp
  store.cpp
  texture.cpp
  tile_plan.cpp)
target_link_libraries(texwarp PRIVATE CUDA::cudart_static)
target_compile_options(texwarp PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
# It computes with subnormals, which a parent project's --use_fast_math would flush to 0.
set_source_files_properties(byte_frames.cu TARGET_DIRECTORY texwarp
  PROPERTIES COMPILE_OPTIONS --ftz=false)
