# itk_registration is a project of its own, which tests/install builds.
find_package(PNG REQUIRED)

foreach(sample quick_start rotations)
  add_executable(${sample} ${sample}.cpp)
  target_link_libraries(${sample} PRIVATE texwarp::texwarp)
  texwarp_set_warnings(${sample})
  if(TEXWARP_BUILD_TESTS)
    add_test(NAME sample_${sample} COMMAND ${sample})
  endif()
endforeach()
target_link_libraries(rotations PRIVATE PNG::PNG)

if(TEXWARP_BUILD_TESTS)
  set_tests_properties(sample_quick_start PROPERTIES PASS_REGULAR_EXPRESSION "20.50 31.25 on cpu|20.50 31.25 on cuda")
  set_tests_properties(sample_rotations PROPERTIES PASS_REGULAR_EXPRESSION "wrote rotations.png")
endif()

add_subdirectory(opencv)

if(TEXWARP_HAS_CUDA)
  add_executable(ray_caster kernels/ray_caster.cu)
  target_link_libraries(ray_caster PRIVATE texwarp::texwarp)
  texwarp_set_warnings(ray_caster)
  if(TEXWARP_BUILD_TESTS)
    add_test(NAME sample_ray_caster COMMAND ray_caster)
    set_tests_properties(sample_ray_caster PROPERTIES SKIP_REGULAR_EXPRESSION "is not available")
  endif()
endif()
