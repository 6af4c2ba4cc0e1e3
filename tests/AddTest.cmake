# Test code is mostly macros, which -O3 takes twice as long to compile. So does -O1 with a sanitizer.
set(test_optimisation $<$<COMPILE_LANGUAGE:CXX>:-O1>)
if(TEXWARP_SANITIZE)
  set(test_optimisation $<$<COMPILE_LANGUAGE:CXX>:-O0>)
endif()

# The target may include "core/overrides.hpp" from the library and "support/..." from this folder.
function(texwarp_compile_as_test name)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE texwarp::texwarp GTest::gmock)
  cmake_path(SET scans NORMALIZE ${PROJECT_SOURCE_DIR}/../shared/data)
  target_compile_definitions(${name} PRIVATE TEXWARP_DEFAULT_TEST_DATA="${scans}")
  target_compile_options(${name} PRIVATE ${test_optimisation})
  texwarp_set_warnings(${name})
endfunction()

# texwarp_add_test(NAME SOURCES...): a GoogleTest program, run whole by CTest.
function(texwarp_add_test name)
  add_executable(${name} ${ARGN})
  texwarp_compile_as_test(${name})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

# texwarp_compile_as_one(TARGETS...): each becomes one translation unit, so that the templates of
# GoogleTest and the peers are compiled once. The file-local names of its sources must differ.
function(texwarp_compile_as_one)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
