texwarp_add_unit(texwarp_io_code nifti
  analyze.cpp carried_fields.cpp extensions.cpp intent.cpp movement.cpp names.cpp nifti.cpp
  nifti_header.cpp nifti_space.cpp nifti_writer.cpp quaternion.cpp
  spm_matrix.cpp stored_header.cpp)
texwarp_add_unit(texwarp_io_code sidecars
  sidecars/bids.cpp sidecars/gradient_table.cpp sidecars/sidecars.cpp)

# Only the headers of the NIfTI library are used. It exports the same names as ITK's copy, with other
# types, so a program could not link both.
find_path(NIFTI2_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_path(MATIO_INCLUDE_DIR matio.h REQUIRED)
find_library(MATIO_LIBRARY matio REQUIRED)
find_package(pugixml REQUIRED)
target_include_directories(texwarp_io_code SYSTEM PRIVATE ${NIFTI2_INCLUDE_DIR} ${MATIO_INCLUDE_DIR})
target_link_libraries(texwarp_io_code PRIVATE ${MATIO_LIBRARY} pugixml::pugixml)
