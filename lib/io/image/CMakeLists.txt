texwarp_add_unit(texwarp_io_code image
  format.cpp image_file.cpp image_header.cpp readers.cpp)
