texwarp_add_test(unit_test
  affine_test.cpp batch_validation_test.cpp c_interface_test.cpp device_test.cpp geometry_test.cpp
  names_test.cpp reference_test.cpp validation_test.cpp)
texwarp_compile_as_one(unit_test)
target_link_libraries(unit_test PRIVATE texwarp_reference)
