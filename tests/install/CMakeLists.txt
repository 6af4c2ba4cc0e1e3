# Each runs one step of check.sh in a folder of its own, against what `cmake --install` gave.
function(add_install_test step)
  add_test(NAME install_${step}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${step} ${PROJECT_SOURCE_DIR}
                   ${PROJECT_BINARY_DIR} $<$<TARGET_EXISTS:texwarp_python>:${Python_EXECUTABLE}>)
  set_tests_properties(install_${step} PROPERTIES LABELS "${ARGN}" SKIP_RETURN_CODE 77)
endfunction()

add_install_test(package)
add_install_test(without_cuda slow)
if(TARGET texwarp_command)
  add_install_test(command)
  add_install_test(itk_sample slow)
endif()
