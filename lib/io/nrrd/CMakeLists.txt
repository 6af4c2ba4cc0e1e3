texwarp_add_unit(texwarp_io_code nrrd
  diffusion.cpp nrrd.cpp nrrd_axes.cpp nrrd_fields.cpp nrrd_space.cpp
  nrrd_space_writer.cpp nrrd_text.cpp nrrd_writer.cpp segmentation.cpp teem.cpp)
