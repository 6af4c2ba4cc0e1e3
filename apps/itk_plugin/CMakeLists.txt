find_package(ITK 5.2 QUIET COMPONENTS ITKCommon ITKDisplacementField ITKImageFunction ITKImageGrid
             ITKTransform)
if(NOT ITK_FOUND)
  message(STATUS "texwarp: building without the ITK plugin, since ITK was not found")
  return()
endif()

add_library(texwarp_itk_plugin MODULE plugin.cpp)
target_include_directories(texwarp_itk_plugin SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(texwarp_itk_plugin PRIVATE texwarp::texwarp ${ITK_LIBRARIES})
texwarp_set_warnings(texwarp_itk_plugin)
# Only what falls back to ITK spends time in this code; -O3 takes far longer to compile.
target_compile_options(texwarp_itk_plugin PRIVATE $<$<CONFIG:Release>:-O2>)
# ITK unloads a plugin with its factory, while filters and the library's threads may live on.
target_link_options(texwarp_itk_plugin PRIVATE LINKER:-z,nodelete LINKER:--as-needed)

# ITK opens every library in a folder on ITK_AUTOLOAD_PATH, so the plugin has one to itself.
set_target_properties(texwarp_itk_plugin PROPERTIES
  OUTPUT_NAME texwarp_itk
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/texwarp/itk
  CXX_STANDARD 17
  VISIBILITY_INLINES_HIDDEN ON
  INSTALL_RPATH "$ORIGIN/../.."
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS texwarp_itk_plugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/texwarp/itk)
