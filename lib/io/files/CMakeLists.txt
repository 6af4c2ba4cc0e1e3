texwarp_add_unit(texwarp_io_code files
  byte_order.cpp confinement.cpp decoder.cpp file.cpp gzip.cpp staging.cpp text_decoder.cpp
  text_file.cpp)
