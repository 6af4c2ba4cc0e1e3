texwarp_add_unit(texwarp_io_code points
  coordinates.cpp csv.cpp csv_header.cpp csv_layout.cpp decimals.cpp markups.cpp point_csv.cpp
  point_table.cpp remarks.cpp units.cpp)

find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
target_include_directories(texwarp_io_code SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(texwarp_io_code PRIVATE ${CSV_LIBRARY})
