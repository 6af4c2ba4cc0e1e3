find_package(hwy 1.0 CONFIG QUIET)
if(NOT hwy_FOUND)
  message(FATAL_ERROR "texwarp needs Highway 1.0 or later to build. Install libhwy-dev (Debian, "
    "Ubuntu), highway-devel (Fedora) or libhwy (conda-forge), or add its prefix to CMAKE_PREFIX_PATH.")
endif()
find_package(Threads REQUIRED)

# Each layer is all the sources in its folder. Highway needs each of `cpu` to be compiled alone.
file(GLOB_RECURSE cpu_sources CONFIGURE_DEPENDS cpu/*.cpp)
add_library(texwarp SHARED ${cpu_sources})
add_library(texwarp::texwarp ALIAS texwarp)
if(TEXWARP_QUICK_BUILD)
  set_source_files_properties(${cpu_sources} PROPERTIES COMPILE_DEFINITIONS TEXWARP_QUICK_BUILD)
endif()
foreach(layer platform core plan api compat)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${layer}/*.cpp)
  texwarp_add_unit(texwarp ${layer} ${sources})
endforeach()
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
set_source_files_properties(core/names.cpp api/c/calls.cpp PROPERTIES
  COMPILE_DEFINITIONS TEXWARP_VERSION="${PROJECT_VERSION}")
# The first undoes a parent project's -ffast-math, which would lose NaN. The others change no result:
# they let floor and rint be inlined and vectorised.
target_compile_options(texwarp PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math -fno-math-errno -fno-trapping-math>)
# A parent project that names no build type still gets a quick library.
target_compile_options(texwarp PRIVATE $<$<CONFIG:>:-O3>)
if(TEXWARP_SANITIZE)
  target_compile_options(texwarp PRIVATE $<$<CONFIG:Debug>:-O1>)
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
# A project that asks for 1.0 still compiles.
write_basic_package_version_file(texwarpConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS texwarp EXPORT texwarp)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT texwarp NAMESPACE texwarp:: FILE texwarpConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/texwarpConfigVersion.cmake DESTINATION ${package_folder})
