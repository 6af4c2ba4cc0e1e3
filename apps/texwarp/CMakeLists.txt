find_package(CLI11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)

add_executable(texwarp_command main.cpp command_line.cpp demo.cpp ants/reorientation.cpp)
texwarp_add_unit(texwarp_command common
  facts.cpp messages.cpp phantom.cpp progress.cpp signals.cpp)
texwarp_add_unit(texwarp_command pictures
  picture/canvas.cpp picture/font.cpp picture/panels.cpp picture/preview.cpp)
texwarp_add_unit(texwarp_command resample
  info.cpp resample/destinations.cpp resample/resample.cpp)
texwarp_add_unit(texwarp_command planes
  reslice/arguments.cpp reslice/centre_line.cpp reslice/cut.cpp reslice/grey_window.cpp
  reslice/plane.cpp reslice/reslice.cpp reslice/slab.cpp)
texwarp_add_unit(texwarp_command points
  sample/point_flags.cpp sample/probe.cpp sample/sample.cpp sample/table_output.cpp
  transform/transform.cpp)
texwarp_add_unit(texwarp_command ants
  ants/ants.cpp ants/arguments.cpp ants/frames.cpp ants/grammar.cpp ants/image_output.cpp ants/interpolator.cpp
  ants/reading.cpp ants/transform_outputs.cpp
  ants/transform_stack.cpp)
target_include_directories(texwarp_command PRIVATE .)
target_link_libraries(texwarp_command PRIVATE
  texwarp_io_code CLI11::CLI11 Eigen3::Eigen nlohmann_json::nlohmann_json)
texwarp_set_warnings(texwarp_command)
# The time goes into the library and ISA-L; -O3 would only lengthen the build.
target_compile_options(texwarp_command PRIVATE $<$<CONFIG:Release>:-O1>)

file(RELATIVE_PATH library_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(texwarp_command PROPERTIES
  OUTPUT_NAME texwarp INSTALL_RPATH "$ORIGIN/${library_from_command}")
if(SKBUILD)
  add_dependencies(texwarp_python texwarp_command)
  set_target_properties(texwarp_command PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS texwarp_command DESTINATION texwarp COMPONENT python EXCLUDE_FROM_ALL)
  return()
endif()
install(TARGETS texwarp_command)

# In bin/ the link would shadow ANTs, so it gets a folder that a user may put on the PATH.
file(RELATIVE_PATH command_from_link
  ${CMAKE_INSTALL_FULL_LIBEXECDIR}/texwarp ${CMAKE_INSTALL_FULL_BINDIR}/texwarp)
file(CREATE_LINK ${command_from_link} ${CMAKE_CURRENT_BINARY_DIR}/antsApplyTransforms SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/antsApplyTransforms
  DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/texwarp)
