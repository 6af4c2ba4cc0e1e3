add_test(NAME pytest COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(pytest PROPERTIES
  ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python")
if(TARGET texwarp_itk_plugin)
  set_property(TEST pytest APPEND PROPERTY
    ENVIRONMENT "TEXWARP_ITK_PLUGINS=$<TARGET_FILE_DIR:texwarp_itk_plugin>")
endif()
if(TARGET texwarp_command)
  set_property(TEST pytest APPEND PROPERTY ENVIRONMENT "TEXWARP_COMMAND=$<TARGET_FILE:texwarp_command>")
endif()

set(TEXWARP_TORCH_PYTHON "" CACHE FILEPATH "An interpreter of the same version that has PyTorch")
if(TEXWARP_TORCH_PYTHON AND NOT TEXWARP_TORCH_PYTHON STREQUAL Python_EXECUTABLE)
  file(GLOB torch_tests CONFIGURE_DEPENDS test_torch*.py)
  add_test(NAME pytest_torch
           COMMAND ${TEXWARP_TORCH_PYTHON} -m pytest -q -p no:cacheprovider ${torch_tests}
                   "${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py::test_a_session[pytorch.md]"
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(pytest_torch PROPERTIES
    ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python")
endif()
