find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(ITK 5.2 REQUIRED COMPONENTS
  ITKGDCM ITKHDF5 ITKIOJPEG ITKIOMeta ITKIONRRD ITKIOPNG ITKIOTIFF ITKIOTransformHDF5
  ITKTransformFactory)
find_path(ISAL_INCLUDE_DIR isa-l/igzip_lib.h REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
# Debian's NIFTIConfig.cmake names files that its packages do not install.
find_path(NIFTI2_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(NIFTI2_LIBRARY nifti2 REQUIRED)

include(Units.cmake)
add_executable(texwarp_command main.cpp command_line.cpp demo.cpp info.cpp resample.cpp)
texwarp_add_unit(texwarp_command common
  destinations.cpp elements.cpp facts.cpp flags.cpp grid.cpp grid_flags.cpp hints.cpp input.cpp
  job.cpp memory.cpp messages.cpp orientation.cpp phantom.cpp plane_transforms.cpp progress.cpp
  sampling_flags.cpp stored_fill.cpp transform_flags.cpp words.cpp
  picture/canvas.cpp picture/font.cpp picture/preview.cpp)
texwarp_add_unit(texwarp_command files
  dicom/reader.cpp dicom/series.cpp dicom/slice.cpp dicom/stack.cpp dicom/tags.cpp
  io/file.cpp io/format.cpp io/gzip.cpp io/header_integrity.cpp io/image_file.cpp
  io/image_header.cpp io/matrix_file.cpp io/nifti.cpp io/nifti_header.cpp io/nifti_space.cpp
  io/picture_integrity.cpp io/png_writer.cpp io/staging.cpp io/text_file.cpp
  io/tiff_description.cpp io/tiff_integrity.cpp io/transform_chain.cpp io/transform_record.cpp)
texwarp_add_unit(texwarp_command itk
  io/hdf5_transforms.cpp io/itk_call.cpp io/itk_header.cpp io/itk_image.cpp
  io/itk_transform_file.cpp ants/transform_writer.cpp)
texwarp_add_unit(texwarp_command planes
  reslice/arguments.cpp reslice/centre_line.cpp reslice/cut.cpp reslice/grey_window.cpp
  reslice/plane.cpp reslice/reslice.cpp reslice/slab.cpp)
texwarp_add_unit(texwarp_command points
  sample/csv.cpp sample/csv_layout.cpp sample/decimals.cpp sample/markups.cpp sample/point_csv.cpp
  sample/point_table.cpp sample/probe.cpp sample/sample.cpp)
texwarp_add_unit(texwarp_command ants
  ants/ants.cpp ants/arguments.cpp ants/grammar.cpp ants/image_output.cpp ants/interpolator.cpp
  ants/reading.cpp ants/reorientation.cpp ants/resampling.cpp ants/transform_outputs.cpp
  ants/transform_stack.cpp)
target_include_directories(texwarp_command PRIVATE .)
target_include_directories(texwarp_command SYSTEM PRIVATE
  ${NIFTI2_INCLUDE_DIR} ${ISAL_INCLUDE_DIR} ${ITK_INCLUDE_DIRS})
target_link_libraries(texwarp_command PRIVATE
  texwarp::texwarp CLI11::CLI11 nlohmann_json::nlohmann_json PNG::PNG Threads::Threads
  ${NIFTI2_LIBRARY} ${ISAL_LIBRARY} ${ITK_LIBRARIES})
texwarp_set_warnings(texwarp_command)
# The time goes into the library and ISA-L; -O3 would only lengthen the build.
target_compile_options(texwarp_command PRIVATE $<$<CONFIG:Release>:-O1>)

file(RELATIVE_PATH library_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(texwarp_command PROPERTIES
  OUTPUT_NAME texwarp INSTALL_RPATH "$ORIGIN/${library_from_command}")
install(TARGETS texwarp_command)

# In bin/ the link would shadow ANTs, so it gets a folder that a user may put on the PATH.
file(RELATIVE_PATH command_from_link
  ${CMAKE_INSTALL_FULL_LIBEXECDIR}/texwarp ${CMAKE_INSTALL_FULL_BINDIR}/texwarp)
file(CREATE_LINK ${command_from_link} ${CMAKE_CURRENT_BINARY_DIR}/antsApplyTransforms SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/antsApplyTransforms
  DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/texwarp)
