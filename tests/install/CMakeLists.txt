# Each runs one step of check.sh in a folder of its own, outside the checkout.
function(add_install_test step)
  add_test(NAME install_${step}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${step} ${PROJECT_SOURCE_DIR}
                   ${PROJECT_BINARY_DIR} ${Python_EXECUTABLE})
  set_tests_properties(install_${step} PROPERTIES LABELS "${ARGN}" SKIP_RETURN_CODE 77)
endfunction()

add_install_test(find_package)
add_install_test(fetch_content slow)
if(PROJECT_IS_TOP_LEVEL)
  add_install_test(cpack slow)
endif()
if(TARGET texwarp_python)
  add_install_test(wheel slow)
  add_install_test(pip_git slow)
endif()
if(TARGET texwarp_command)
  add_install_test(command)
  add_install_test(itk_sample slow)
endif()
