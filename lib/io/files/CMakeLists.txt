texwarp_add_unit(texwarp_io_code files
  byte_order.cpp confinement.cpp decoder.cpp file.cpp gzip.cpp staging.cpp text_decoder.cpp
  text_file.cpp)

find_package(Threads REQUIRED)
find_package(BZip2 REQUIRED)
find_path(ISAL_INCLUDE_DIR isa-l/igzip_lib.h REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
target_include_directories(texwarp_io_code SYSTEM PRIVATE ${ISAL_INCLUDE_DIR})
target_link_libraries(texwarp_io_code PRIVATE ${ISAL_LIBRARY} BZip2::BZip2 Threads::Threads)

find_package(ICU REQUIRED COMPONENTS uc)
target_link_libraries(texwarp_io_code PRIVATE ICU::uc)
