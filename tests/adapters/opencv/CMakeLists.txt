# With a version, OpenCV's package would match only that major one.
find_package(OpenCV QUIET)
if(NOT OpenCV_FOUND OR OpenCV_VERSION VERSION_LESS 4.6)
  message(STATUS "texwarp: building without the OpenCV tests, since OpenCV was not found")
  return()
endif()

texwarp_add_test(test_opencv WITH_OBJECTS oracle.cpp stage.cpp arguments_test.cpp
                 edge_cases_test.cpp memory_test.cpp paths_test.cpp properties_test.cpp
                 resize_test.cpp warper_test.cpp warps_test.cpp)
texwarp_compile_as_one(test_opencv)
target_link_libraries(test_opencv PRIVATE texwarp_reference opencv_core opencv_imgproc
                      $<IF:$<TARGET_EXISTS:opencv_calib3d>,opencv_calib3d,opencv_calib> $<TARGET_NAME_IF_EXISTS:opencv_geometry>)
# This is texwarp::detail::resample_frames, for paths_test.cpp.
target_link_options(test_opencv PRIVATE
  LINKER:--wrap=_ZN7texwarp6detail15resample_framesESt4spanIKNS0_5FrameELm18446744073709551615EERKNS_7OptionsERKNS0_11ConventionsE)
if(TEXWARP_HAS_CUDA)
  target_compile_definitions(test_opencv PRIVATE TEXWARP_TEST_CUDA)
endif()
