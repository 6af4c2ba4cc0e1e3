# From the words of a request to a job. The command's flags and Python's options are these words.
texwarp_add_unit(texwarp_io_code request
  deskew.cpp fitting.cpp flags.cpp grid_flags.cpp input.cpp orientation.cpp plane_transforms.cpp
  resample_flags.cpp resampler.cpp run_job.cpp sampling_flags.cpp transform_flags.cpp)
