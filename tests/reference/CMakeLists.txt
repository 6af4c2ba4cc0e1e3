# Slow and in double. Of the library it uses only the types that describe a job, and it
# leaves to each program whether to link the shared library or its objects.
add_library(texwarp_reference STATIC
  axis.cpp elements.cpp function.cpp kernels.cpp positions.cpp space.cpp spline_system.cpp)
target_include_directories(texwarp_reference PUBLIC ${PROJECT_SOURCE_DIR}/lib/include
  ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(texwarp_reference PRIVATE -O2)
texwarp_set_warnings(texwarp_reference)
