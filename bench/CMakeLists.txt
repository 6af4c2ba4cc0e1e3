find_package(benchmark REQUIRED)
if(NOT TARGET texwarp_reference)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/reference reference)
endif()

add_executable(bench_rows cpu_rows.cpp plan_rows.cpp workloads.cpp)
target_link_libraries(bench_rows PRIVATE texwarp_reference texwarp::texwarp
                      benchmark::benchmark_main)
texwarp_set_warnings(bench_rows)
if(TEXWARP_HAS_CUDA)
  target_sources(bench_rows PRIVATE gpu_rows.cpp scale_rows.cpp spline_rows.cpp sweep_rows.cpp
                 ${PROJECT_SOURCE_DIR}/tests/splines/oracle.cpp)
  target_link_libraries(bench_rows PRIVATE CUDA::cudart_static)
  target_compile_definitions(bench_rows PRIVATE TEXWARP_BENCH_CUDA)
endif()

add_subdirectory(itk)
add_subdirectory(opencv)
