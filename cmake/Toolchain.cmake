# Languages, the optional CUDA compiler, and the warnings that all of our targets share.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

# Highway 1.0 counts AES as a part of NEON, and GCC cannot switch that on for implicit constructors.
# No AES instruction is used, so the code still runs on a processor without them.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND NOT CMAKE_CXX_FLAGS MATCHES "-m(arch|cpu)=")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-march=armv8-a+crypto>)
endif()

if(TEXWARP_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${TEXWARP_SANITIZE};-fno-sanitize-recover=all>")
  # HOST_LINK would split a list at its commas.
  string(REPLACE "," ";" sanitizers ${TEXWARP_SANITIZE})
  foreach(sanitizer ${sanitizers})
    add_link_options($<HOST_LINK:-fsanitize=${sanitizer}>)
  endforeach()
endif()

set(TEXWARP_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO (if nvcc is found)")
set(TEXWARP_HAS_CUDA ${TEXWARP_CUDA})
if(TEXWARP_QUICK_BUILD)
  execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE lacks_gpu OUTPUT_QUIET ERROR_QUIET)
endif()
if(TEXWARP_QUICK_BUILD AND NOT lacks_gpu EQUAL 0)
  set(TEXWARP_HAS_CUDA OFF)
elseif(TEXWARP_CUDA STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(CUDA)
  set(TEXWARP_HAS_CUDA OFF)
  if(CMAKE_CUDA_COMPILER)
    # 12.1 raised the limit on kernel parameters, which the weight tables in double need.
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
    if(nvcc_banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.1)
      set(TEXWARP_HAS_CUDA ON)
    else()
      message(STATUS "texwarp: ${CMAKE_CUDA_COMPILER} is older than CUDA 12.1")
    endif()
  endif()
endif()

if(TEXWARP_HAS_CUDA)
  if(TEXWARP_ALL_GPUS OR (NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS}))
    include(${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake)
    texwarp_choose_architectures(CMAKE_CUDA_ARCHITECTURES)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  enable_language(CUDA)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    # Debian 12's CMake predates nvcc's C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  find_package(CUDAToolkit 12.1 REQUIRED)
  message(STATUS "texwarp: CUDA ${CUDAToolkit_VERSION}, architectures ${CMAKE_CUDA_ARCHITECTURES}")
else()
  message(STATUS "texwarp: building without the CUDA back end")
endif()

function(texwarp_set_warnings target)
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wno-missing-field-initializers>
    $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${TEXWARP_WARNINGS_AS_ERRORS})
endfunction()
