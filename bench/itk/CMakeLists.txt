find_package(benchmark REQUIRED)
find_package(ITK 5.2 QUIET COMPONENTS ITKCommon ITKDisplacementField ITKImageFunction ITKImageGrid
             ITKTransform)
if(NOT ITK_FOUND)
  message(STATUS "texwarp: building without bench_itk, since ITK was not found")
  return()
endif()

add_executable(bench_itk bench_itk.cpp)
target_include_directories(bench_itk SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(bench_itk PRIVATE texwarp::texwarp benchmark::benchmark_main ${ITK_LIBRARIES})
target_link_options(bench_itk PRIVATE LINKER:--as-needed)
texwarp_set_warnings(bench_itk)
