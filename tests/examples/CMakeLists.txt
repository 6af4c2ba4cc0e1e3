# Compiles the C++ and CUDA blocks of the README and the manual, today's and those of releases.
# extract.cmake sorts them into these units, and contexts/ declares the variables that they take for
# granted.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md
     ${CMAKE_CURRENT_SOURCE_DIR}/manual_of_*.md)
file(GLOB_RECURSE consumers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/install/*/CMakeLists.txt)
add_custom_command(
  OUTPUT library.cpp library.cu itk.cpp opencv.cpp
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" "-DCONSUMERS=${consumers}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake
  DEPENDS extract.cmake ${pages} ${consumers}
  VERBATIM)

add_library(manual_examples OBJECT library.cpp)
target_include_directories(manual_examples PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(manual_examples PRIVATE texwarp::texwarp)
target_compile_options(manual_examples PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)

if(TEXWARP_HAS_CUDA)
  target_sources(manual_examples PRIVATE library.cu)
endif()
if(TARGET test_itk)
  target_sources(manual_examples PRIVATE itk.cpp)
  get_target_property(itk_headers itk_scene INCLUDE_DIRECTORIES)
  target_include_directories(manual_examples SYSTEM PRIVATE ${itk_headers})
endif()
if(TARGET test_opencv)
  find_package(OpenCV QUIET COMPONENTS core)
  target_sources(manual_examples PRIVATE opencv.cpp)
  target_link_libraries(manual_examples PRIVATE opencv_core)
endif()
