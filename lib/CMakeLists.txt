find_package(hwy 1.0 CONFIG QUIET)
if(NOT hwy_FOUND)
  message(FATAL_ERROR "texwarp needs Highway 1.0 or later to build. Install libhwy-dev (Debian, "
    "Ubuntu), highway-devel (Fedora) or libhwy (conda-forge), or add its prefix to CMAKE_PREFIX_PATH.")
endif()
find_package(Threads REQUIRED)

add_library(texwarp SHARED
  core/chain.cpp
  api/coefficients.cpp
  api/interpolant.cpp
  api/jobs.cpp
  api/one_call.cpp
  plan/placement.cpp
  api/region.cpp
  plan/tiling/copies.cpp
  plan/tiling/footprint.cpp
  plan/tiling/reach.cpp
  plan/tiling/scattered.cpp
  plan/tiling/sizing.cpp
  plan/tiling/tiles.cpp
  plan/tiling/tiling.cpp
  plan/tiling/window.cpp
  core/affine.cpp
  core/affine_map.cpp
  core/arrays.cpp
  core/bulk_copy.cpp
  plan/frames.cpp
  core/geometry.cpp
  core/kernel.cpp
  core/kernel_data.cpp
  core/names.cpp
  core/overrides.cpp
  core/sampler_value.cpp
  core/separable.cpp
  core/spec.cpp
  platform/thread_pool.cpp
  cpu/backend.cpp
  cpu/points/binning.cpp
  cpu/grid/discrete.cpp
  cpu/grid/frames.cpp
  cpu/grid/gather.cpp
  cpu/grid/general.cpp
  core/host_array.cpp
  platform/host_memory.cpp
  cpu/positions/locate.cpp
  platform/memory.cpp
  cpu/separable/passes.cpp
  cpu/positions/positions.cpp
  cpu/prefilter/prefilter.cpp
  cpu/rows.cpp
  cpu/targets.cpp
  platform/gpu_driver.cpp)
add_library(texwarp::texwarp ALIAS texwarp)
add_subdirectory(compat)
add_subdirectory(splines)

if(TEXWARP_HAS_CUDA)
  add_subdirectory(cuda)
else()
  target_sources(texwarp PRIVATE cuda/absent.cpp)
endif()

target_compile_features(texwarp PUBLIC cxx_std_17)
target_include_directories(texwarp
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(texwarp PRIVATE hwy::hwy Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(texwarp PRIVATE TEXWARP_VERSION="${PROJECT_VERSION}")
# The first undoes a parent project's -ffast-math, which would lose NaN. The others change no result:
# they let floor and rint be inlined and vectorised.
target_compile_options(texwarp PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math -fno-math-errno -fno-trapping-math>)
# A parent project that names no build type still gets a quick library.
target_compile_options(texwarp PRIVATE $<$<CONFIG:>:-O3>)
if(TEXWARP_SANITIZE)
  target_compile_options(texwarp PRIVATE $<$<CONFIG:Debug>:-O1>)
endif()
if(TEXWARP_BUILD_TESTS OR TEXWARP_BUILD_BENCHMARKS)
  target_compile_definitions(texwarp PRIVATE TEXWARP_EXPORT_TEST_API)
endif()
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The pool's threads outlive a dlclose.
target_link_options(texwarp PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
texwarp_set_warnings(texwarp)
set_target_properties(texwarp PROPERTIES
  VERSION ${PROJECT_VERSION}
  # Source stays compatible for good, but a minor release may add members to the options.
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${exports}
  CXX_VISIBILITY_PRESET hidden
  CUDA_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/texwarp)
write_basic_package_version_file(texwarpConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS texwarp EXPORT texwarp)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT texwarp NAMESPACE texwarp:: FILE texwarpConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/texwarpConfigVersion.cmake DESTINATION ${package_folder})
