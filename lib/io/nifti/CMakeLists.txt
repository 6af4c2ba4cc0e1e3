texwarp_add_unit(texwarp_io_code nifti
  analyze.cpp carried_fields.cpp extensions.cpp intent.cpp movement.cpp names.cpp nifti.cpp
  nifti_header.cpp nifti_space.cpp nifti_writer.cpp quaternion.cpp
  spm_matrix.cpp stored_header.cpp)
texwarp_add_unit(texwarp_io_code sidecars
  sidecars/bids.cpp sidecars/gradient_table.cpp sidecars/sidecars.cpp)
