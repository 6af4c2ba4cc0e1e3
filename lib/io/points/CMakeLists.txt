texwarp_add_unit(texwarp_io_code points
  coordinates.cpp csv.cpp csv_header.cpp csv_layout.cpp decimals.cpp markups.cpp point_csv.cpp
  point_table.cpp remarks.cpp units.cpp)
