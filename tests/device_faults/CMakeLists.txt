if(NOT TEXWARP_HAS_CUDA)
  return()
endif()

# Both programs hold the library's own objects, so that the linker can put ledger.cpp in their way.
add_library(device_faults OBJECT capture_test.cpp faults_test.cpp ledger.cpp scenarios.cpp
  scratch_test.cpp stage.cpp)
texwarp_compile_as_one(device_faults)
target_include_directories(device_faults PUBLIC ${PROJECT_SOURCE_DIR}/lib/include
  ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(device_faults SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(device_faults PUBLIC TEXWARP_DEFAULT_TEST_DATA="")
target_compile_options(device_faults PUBLIC -O1)
target_link_libraries(device_faults PUBLIC GTest::gtest_main INTERFACE texwarp_objects)
foreach(name _Znwm cudaMalloc cudaFree cudaMallocFromPoolAsync cudaFreeAsync cudaMallocHost
    cudaFreeHost cudaMalloc3DArray cudaFreeArray cudaMallocMipmappedArray cudaFreeMipmappedArray
    cudaCreateTextureObject cudaDestroyTextureObject
    cudaCreateSurfaceObject cudaDestroySurfaceObject cudaEventCreateWithFlags cudaEventDestroy
    cudaStreamCreateWithFlags cudaStreamDestroy cudaMemPoolCreate cudaMemPoolDestroy
    cudaStreamSynchronize cudaEventSynchronize cudaDeviceSynchronize)
  target_link_options(device_faults INTERFACE LINKER:--wrap=${name})
endforeach()

add_executable(device_faults_test real_runtime.cpp)
target_link_libraries(device_faults_test PRIVATE device_faults CUDA::cudart_static)

add_executable(stand_in_test machines_test.cpp
  stand_in/driver.cpp stand_in/graphs.cpp stand_in/machine.cpp stand_in/memory.cpp
  stand_in/streams.cpp)
target_link_libraries(stand_in_test PRIVATE device_faults)
target_link_options(stand_in_test PRIVATE LINKER:--wrap=dlopen,--wrap=dlsym)

foreach(name device_faults device_faults_test stand_in_test)
  texwarp_set_warnings(${name})
endforeach()
foreach(name device_faults_test stand_in_test)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endforeach()
# It measures the GPU's free memory.
set_tests_properties(device_faults_test PROPERTIES RUN_SERIAL ON)
