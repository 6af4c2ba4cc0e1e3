texwarp_add_unit(texwarp_io_code pictures
  colours.cpp exif.cpp jpeg_reader.cpp jpeg_writer.cpp picture_metadata.cpp picture_shape.cpp
  pixels.cpp png_chunks.cpp png_reader.cpp png_writer.cpp)
texwarp_add_unit(texwarp_io_code tiff
  tiff/fields.cpp tiff/gdal.cpp tiff/geotiff.cpp tiff/imagej.cpp tiff/imagej_blocks.cpp
  tiff/ome_reader.cpp tiff/ome_writer.cpp tiff/page_colours.cpp tiff/page_decoder.cpp
  tiff/page_layout.cpp tiff/page_mask.cpp tiff/shaped.cpp tiff/stack.cpp tiff/tiff_file.cpp
  tiff/tiff_output.cpp tiff/tiff_reader.cpp tiff/tiff_source.cpp tiff/tiff_writer.cpp)
