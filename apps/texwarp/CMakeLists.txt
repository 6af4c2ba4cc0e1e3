find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)
find_package(ITK 5.2 REQUIRED COMPONENTS
  ITKIOJPEG ITKIOMeta ITKIONRRD ITKIOPNG ITKIOTIFF ITKIOTransformHDF5 ITKTransformFactory)
find_path(ISAL_INCLUDE_DIR isa-l/igzip_lib.h REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
# Debian's NIFTIConfig.cmake names files that its packages do not install.
find_path(NIFTI2_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(NIFTI2_LIBRARY nifti2 REQUIRED)

add_executable(texwarp_command
  main.cpp demo.cpp info.cpp resample.cpp
  elements.cpp facts.cpp flags.cpp grid.cpp job.cpp messages.cpp phantom.cpp sampling_flags.cpp
  words.cpp
  io/file.cpp io/format.cpp io/gzip.cpp io/header_integrity.cpp io/image_file.cpp
  io/image_header.cpp io/itk_call.cpp io/itk_header.cpp io/itk_image.cpp io/itk_transform_file.cpp
  io/nifti.cpp io/nifti_header.cpp io/nifti_space.cpp io/picture_integrity.cpp io/staging.cpp
  io/transform_chain.cpp io/transform_record.cpp
  picture/canvas.cpp picture/font.cpp picture/preview.cpp)
target_include_directories(texwarp_command PRIVATE .)
target_include_directories(texwarp_command SYSTEM PRIVATE
  ${NIFTI2_INCLUDE_DIR} ${ISAL_INCLUDE_DIR} ${ITK_INCLUDE_DIRS})
target_link_libraries(texwarp_command PRIVATE
  texwarp::texwarp CLI11::CLI11 Threads::Threads ${NIFTI2_LIBRARY} ${ISAL_LIBRARY} ${ITK_LIBRARIES})
texwarp_set_warnings(texwarp_command)
# These are slow to optimise and take no time to run.
set_source_files_properties(main.cpp io/transform_chain.cpp PROPERTIES COMPILE_OPTIONS -O1)

file(RELATIVE_PATH library_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(texwarp_command PROPERTIES
  OUTPUT_NAME texwarp INSTALL_RPATH "$ORIGIN/${library_from_command}")
install(TARGETS texwarp_command)

add_subdirectory(reslice)
add_subdirectory(sample)
