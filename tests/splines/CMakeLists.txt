set(harness ../conformance/harness)
texwarp_add_test(splines_test
  ${harness}/array.cpp ${harness}/gpu.cpp oracle.cpp stage.cpp
  arguments_test.cpp property_test.cpp set_test.cpp values_test.cpp)
texwarp_compile_as_one(splines_test)
target_link_libraries(splines_test PRIVATE texwarp_reference)
if(TEXWARP_HAS_CUDA)
  target_sources(splines_test PRIVATE gpu_test.cpp user_kernels.cu)
  target_link_libraries(splines_test PRIVATE CUDA::cudart_static)
  set_source_files_properties(${harness}/gpu.cpp PROPERTIES COMPILE_DEFINITIONS TEXWARP_TEST_CUDA)
endif()
