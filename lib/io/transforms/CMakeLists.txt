texwarp_add_unit(texwarp_io_code transforms
  conventions.cpp hdf5_transforms.cpp jacobian.cpp joints.cpp lta_file.cpp matrix_file.cpp read.cpp
  transform_path.cpp transform_record.cpp transform_writer.cpp typed_numbers.cpp)
texwarp_add_unit(texwarp_io_code warps
  elastix.cpp elastix_parameters.cpp field_image.cpp fnirt.cpp folds.cpp transform_chain.cpp
  vector_image.cpp)
texwarp_add_unit(texwarp_io_code itk_transforms
  itk_steps.cpp itk_warps.cpp landmarks.cpp)
