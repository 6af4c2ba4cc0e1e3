texwarp_add_unit(texwarp_io_code job
  colour_labels.cpp coverage.cpp frame_function.cpp holes.cpp job.cpp label_guess.cpp
  modulation.cpp prepared.cpp source.cpp storage.cpp stored_fill.cpp value_range.cpp whole.cpp)
target_sources(texwarp_io_code PRIVATE turning.cpp)
