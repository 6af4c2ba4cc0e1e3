find_package(OpenCV 4.6 QUIET COMPONENTS core imgproc imgcodecs)
if(NOT OpenCV_FOUND)
  message(STATUS "texwarp: building without the OpenCV samples, since OpenCV was not found")
  return()
endif()

foreach(sample undistort_frames rectify_page)
  add_executable(${sample} ${sample}.cpp)
  target_link_libraries(${sample} PRIVATE texwarp::texwarp opencv_core opencv_imgproc
                        opencv_imgcodecs)
  # The adapter promises to need no more.
  set_target_properties(${sample} PROPERTIES CXX_STANDARD 17)
  texwarp_set_warnings(${sample})
endforeach()

# OpenCV's own sample photographs, which Debian ships in opencv-doc.
find_path(TEXWARP_OPENCV_PHOTOS left_intrinsics.yml PATHS /usr/share/doc/opencv-doc/examples/data)
if(TEXWARP_BUILD_TESTS AND TEXWARP_OPENCV_PHOTOS)
  file(GLOB frames ${TEXWARP_OPENCV_PHOTOS}/left0?.jpg)
  add_test(NAME sample_undistort_frames
           COMMAND undistort_frames ${TEXWARP_OPENCV_PHOTOS}/left_intrinsics.yml undistorted ${frames})
  set_tests_properties(sample_undistort_frames PROPERTIES
    PASS_REGULAR_EXPRESSION "wrote undistorted/left09.png")
  add_test(NAME sample_rectify_page
           COMMAND rectify_page ${TEXWARP_OPENCV_PHOTOS}/sudoku.png page.png 73 85 492 69 520 522 34 516)
  set_tests_properties(sample_rectify_page PROPERTIES
    PASS_REGULAR_EXPRESSION "wrote page.png, 486 x 454")
endif()
