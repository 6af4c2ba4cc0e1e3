texwarp_add_unit(texwarp_io_code dicom_files
  file/complaints.cpp file/deflate.cpp file/dicom_file.cpp file/tags.cpp
  pixels/codecs.cpp pixels/jpeg.cpp pixels/jpeg2000.cpp pixels/layout.cpp pixels/pixel_data.cpp
  pixels/rle.cpp pixels/samples.cpp
  frames/acquisition.cpp frames/frame.cpp frames/lookup_table.cpp frames/placement.cpp
  frames/spacing.cpp frames/tiles.cpp frames/value_map.cpp frames/value_tags.cpp)
texwarp_add_unit(texwarp_io_code dicom_series
  reader.cpp series/canvas.cpp series/folder.cpp series/series.cpp
  series/slices.cpp series/stack.cpp series/time_axis.cpp series/value_type.cpp series/volumes.cpp)

# The CMake packages of DCMTK and OpenJPEG on Debian name programs that need not be installed.
find_path(DCMTK_INCLUDE_DIR dcmtk/dcmdata/dcfilefo.h REQUIRED)
find_path(OPENJPEG_INCLUDE_DIR openjpeg.h PATH_SUFFIXES openjpeg-2.5 REQUIRED)
target_include_directories(texwarp_io_code SYSTEM PRIVATE
  ${DCMTK_INCLUDE_DIR} ${OPENJPEG_INCLUDE_DIR})
foreach(library dcmjpeg dcmjpls dcmdata oflog ofstd openjp2)
  find_library(DICOM_${library}_LIBRARY ${library} REQUIRED)
  target_link_libraries(texwarp_io_code PRIVATE ${DICOM_${library}_LIBRARY})
endforeach()
find_package(ZLIB REQUIRED)
target_link_libraries(texwarp_io_code PRIVATE ZLIB::ZLIB)
