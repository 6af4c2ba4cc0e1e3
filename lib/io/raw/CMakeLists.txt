# What several formats share: a header of text, and an array that follows a header or lies beside it.
texwarp_add_unit(texwarp_io_code raw
  axis_order.cpp data_files.cpp header_lines.cpp placement.cpp raw_reader.cpp raw_writer.cpp)
