find_package(ZLIB REQUIRED)
find_package(ITK 5.2 REQUIRED COMPONENTS
  ITKImageGrid ITKIOJPEG ITKIOMeta ITKIONIFTI ITKIONRRD ITKIOPNG ITKIOTIFF ITKIOTransformHDF5
  ITKIOTransformInsightLegacy ITKIOTransformMatlab ITKTransformFactory)

texwarp_add_test(test_command
  command.cpp itk_files.cpp nifti_file.cpp
  damaged_files_test.cpp formats_test.cpp info_demo_test.cpp nifti_test.cpp output_test.cpp
  sampling_test.cpp scans_test.cpp transform_files_test.cpp usage_test.cpp)
target_include_directories(test_command SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(test_command PRIVATE ZLIB::ZLIB ${ITK_LIBRARIES})

# The tests run the texwarp that lies beside them.
add_dependencies(test_command texwarp_command)
if(NOT CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  set_target_properties(test_command PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:texwarp_command>)
endif()

add_subdirectory(planes)
