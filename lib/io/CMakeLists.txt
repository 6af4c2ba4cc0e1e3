# The file layer. Each folder adds its sources.
include(Libraries.cmake)
if(missing AND TEXWARP_BUILD_APPS)
  message(FATAL_ERROR "The texwarp command needs these packages, by their names on Debian: ${missing}")
elseif(missing)
  message(STATUS "texwarp: building without texwarp.io, which needs ${missing}")
  return()
endif()

add_library(texwarp_io_code STATIC)
target_include_directories(texwarp_io_code PUBLIC ..)
target_link_libraries(texwarp_io_code PUBLIC texwarp::texwarp PRIVATE texwarp_formats)
set_target_properties(texwarp_io_code PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
texwarp_set_warnings(texwarp_io_code)
# The time goes into the resampler and the codecs; -O3 would only lengthen the build.
target_compile_options(texwarp_io_code PRIVATE $<$<CONFIG:Release>:-O1>)

foreach(part base files image nifti mgh raw nrrd metaimage dicom pictures transforms points job
             request)
  add_subdirectory(${part})
endforeach()

if(NOT TEXWARP_BUILD_APPS)
  return()
endif()

# What programs link. The command has the same code, and also uses what this one hides.
add_library(texwarp_io SHARED api.cpp)
add_library(texwarp::io ALIAS texwarp_io)
target_link_libraries(texwarp_io PUBLIC texwarp::texwarp PRIVATE texwarp_io_code)
target_link_options(texwarp_io PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/../exports.map LINKER:--as-needed)
target_compile_options(texwarp_io PRIVATE $<$<CONFIG:Release>:-O1>)
texwarp_set_warnings(texwarp_io)
set_target_properties(texwarp_io PROPERTIES
  EXPORT_NAME io
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH $ORIGIN
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
install(TARGETS texwarp_io EXPORT texwarp)
