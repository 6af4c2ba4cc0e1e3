texwarp_add_unit(texwarp_io_code dicom_files
  file/complaints.cpp file/deflate.cpp file/dicom_file.cpp file/tags.cpp
  pixels/codecs.cpp pixels/jpeg.cpp pixels/jpeg2000.cpp pixels/layout.cpp pixels/pixel_data.cpp
  pixels/rle.cpp pixels/samples.cpp
  frames/acquisition.cpp frames/csa_header.cpp frames/diffusion.cpp frames/frame.cpp
  frames/lookup_table.cpp frames/mosaic.cpp frames/placement.cpp
  frames/spacing.cpp frames/tiles.cpp frames/value_map.cpp frames/value_tags.cpp)
texwarp_add_unit(texwarp_io_code dicom_series
  reader.cpp series/canvas.cpp series/folder.cpp series/series.cpp
  series/slices.cpp series/stack.cpp series/time_axis.cpp series/value_type.cpp series/volumes.cpp
  writer/derived_tags.cpp writer/heritage.cpp writer/series_writer.cpp)
