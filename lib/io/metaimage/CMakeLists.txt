texwarp_add_unit(texwarp_io_code metaimage
  meta_fields.cpp meta_reader.cpp meta_writer.cpp)
