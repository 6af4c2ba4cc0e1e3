add_library(conformance_harness OBJECT
  harness/array.cpp harness/batch.cpp harness/cases.cpp harness/describe.cpp harness/fixtures.cpp
  harness/gpu.cpp harness/job.cpp harness/route.cpp harness/steps.cpp harness/verdict.cpp
  harness/wild.cpp)
texwarp_compile_as_test(conformance_harness)
target_link_libraries(conformance_harness PUBLIC texwarp_reference hwy::hwy)
if(TEXWARP_HAS_CUDA)
  target_link_libraries(conformance_harness PUBLIC CUDA::cudart_static)
  set_source_files_properties(harness/gpu.cpp PROPERTIES COMPILE_DEFINITIONS TEXWARP_TEST_CUDA)
endif()

texwarp_add_test(conformance_test WITH_OBJECTS suites.cpp harness/staging_cpu.cpp
  adjoint_test.cpp antialias_test.cpp batch_limits_test.cpp batch_test.cpp columns_test.cpp defaults_test.cpp
  derivatives_test.cpp edge_cases_test.cpp gaps_test.cpp gaussian_test.cpp hardware_test.cpp non_finite_test.cpp
  paths_test.cpp plan_test.cpp positions_test.cpp prefilter_test.cpp properties_test.cpp
  runs_test.cpp sizes_test.cpp resize_test.cpp strips_test.cpp sweep_test.cpp transforms_test.cpp wild_input_test.cpp
  resources/cgroup_test.cpp resources/memory_test.cpp resources/progress_test.cpp
  resources/streams_test.cpp resources/threads_test.cpp resources/tiling_test.cpp
  resources/workspace_test.cpp)
texwarp_compile_as_one(conformance_harness conformance_test)
target_link_libraries(conformance_test PRIVATE conformance_harness)
# This is texwarp::detail::cpu::backend(), for harness/staging_cpu.cpp.
target_link_options(conformance_test PRIVATE LINKER:--wrap=_ZN7texwarp6detail3cpu7backendEv)

# These fill or measure the GPU's memory, so no other test may run beside them.
set_tests_properties(conformance_test PROPERTIES ENVIRONMENT GTEST_FILTER=-Gpu.Alone*)
add_test(NAME full_device_test COMMAND conformance_test --gtest_filter=Gpu.Alone*)
set_tests_properties(full_device_test PROPERTIES RUN_SERIAL ON)
