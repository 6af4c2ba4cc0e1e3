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

if(TEXWARP_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${TEXWARP_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options($<HOST_LINK:-fsanitize=${TEXWARP_SANITIZE}>)
endif()

set(TEXWARP_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO (if nvcc is found)")
set(TEXWARP_HAS_CUDA ${TEXWARP_CUDA})
if(TEXWARP_CUDA STREQUAL "AUTO")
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
  if(TEXWARP_ALL_GPUS)
    # Turing to Blackwell, as far as this nvcc knows them. Ada runs the code for 86, and later GPUs
    # compile the PTX of the last.
    find_program(CMAKE_CUDA_COMPILER nvcc ENV CUDA_PATH PATH_SUFFIXES bin REQUIRED)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
    string(REGEX MATCHALL "[0-9]+" architectures "${known}")
    list(FILTER architectures INCLUDE REGEX "^(75|80|86|90|100|120)$")
    list(SORT architectures COMPARE NATURAL)
    list(POP_BACK architectures newest)
    list(TRANSFORM architectures APPEND -real)
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} ${newest})
  elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The GPUs of this machine; without any, Hopper and PTX for later ones.
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE capabilities RESULT_VARIABLE failed ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" architectures "${capabilities}")
    if(failed OR NOT architectures)
      set(architectures 9.0)
    endif()
    list(REMOVE_DUPLICATES architectures)
    list(TRANSFORM architectures REPLACE "\\." "")
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "CUDA architectures")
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
