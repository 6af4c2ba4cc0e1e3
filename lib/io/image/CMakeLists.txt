texwarp_add_unit(texwarp_io_code image
  format.cpp image_file.cpp image_header.cpp named_image.cpp readers.cpp)
