texwarp_add_test(conformance_test
  harness/array.cpp harness/cases.cpp harness/describe.cpp harness/fixtures.cpp harness/gpu.cpp
  harness/job.cpp harness/route.cpp harness/verdict.cpp
  antialias_test.cpp derivatives_test.cpp edge_cases_test.cpp hardware_test.cpp non_finite_test.cpp
  positions_test.cpp prefilter_test.cpp properties_test.cpp sizes_test.cpp streams_test.cpp
  sweep_test.cpp threads_test.cpp transforms_test.cpp)
target_link_libraries(conformance_test PRIVATE texwarp_reference)
if(TEXWARP_HAS_CUDA)
  target_link_libraries(conformance_test PRIVATE CUDA::cudart_static)
  set_source_files_properties(harness/gpu.cpp PROPERTIES COMPILE_DEFINITIONS TEXWARP_TEST_CUDA)
endif()
