file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.cu)
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
target_sources(texwarp PRIVATE ${kernels} ${sources} backend.cpp)
target_link_libraries(texwarp PRIVATE CUDA::cudart_static)
target_compile_options(texwarp PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
# They compute with subnormals, which a parent project's --use_fast_math would flush to 0.
set_source_files_properties(grid/byte_frames.cu separable/resize.cu separable/strips.cu
  TARGET_DIRECTORY texwarp PROPERTIES COMPILE_OPTIONS --ftz=false)
# The texture unit's own error is ten thousand times that of the quick division and root.
set_source_files_properties(antialias/fetches.cu
  TARGET_DIRECTORY texwarp PROPERTIES COMPILE_OPTIONS "--prec-div=false;--prec-sqrt=false")
