# The tests load their kernels through the runtime, which can do that from 12.8.
if(NOT TEXWARP_HAS_CUDA OR CUDAToolkit_VERSION VERSION_LESS 12.8 OR NOT TARGET CUDA::nvrtc)
  message(STATUS "texwarp: building without the tests of users' kernels, which need NVRTC 12.8")
  return()
endif()

texwarp_add_test(test_kernels contexts_test.cpp runtime_kernel.cpp samplers_test.cpp)
target_link_libraries(test_kernels PRIVATE conformance_harness CUDA::nvrtc ${CMAKE_DL_LIBS})
target_compile_definitions(test_kernels PRIVATE
  TEXWARP_DEFAULT_INCLUDE="${PROJECT_SOURCE_DIR}/lib/include")
