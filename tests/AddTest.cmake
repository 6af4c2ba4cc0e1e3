# Test code is mostly macros, which -O3 takes twice as long to compile. So does -O1 with a sanitizer.
set(test_optimisation $<$<COMPILE_LANGUAGE:CXX>:-O1>)
if(TEXWARP_SANITIZE)
  set(test_optimisation $<$<COMPILE_LANGUAGE:CXX>:-O0>)
endif()

# The library's objects, for a program that calls what the library does not export, or that has the
# linker put a function of its own in the library's way. The program adds a CUDA runtime.
find_package(hwy CONFIG REQUIRED)
find_package(Threads REQUIRED)
add_library(texwarp_objects INTERFACE)
target_sources(texwarp_objects INTERFACE $<TARGET_OBJECTS:texwarp>)
target_link_libraries(texwarp_objects INTERFACE hwy::hwy Threads::Threads ${CMAKE_DL_LIBS})

# The target may include the library's own headers, and "support/..." from this folder.
function(texwarp_compile_as_test name)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib/include
    ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE GTest::gmock)
  cmake_path(SET scans NORMALIZE ${PROJECT_SOURCE_DIR}/../shared/data)
  target_compile_definitions(${name} PRIVATE TEXWARP_DEFAULT_TEST_DATA="${scans}")
  target_compile_options(${name} PRIVATE ${test_optimisation})
  texwarp_set_warnings(${name})
endfunction()

# texwarp_add_test(NAME [WITH_OBJECTS] SOURCES...): a GoogleTest program, run whole by CTest. It
# links the shared library, or else `texwarp_objects`.
function(texwarp_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test WITH_OBJECTS "" "")
  add_executable(${name} ${test_UNPARSED_ARGUMENTS})
  texwarp_compile_as_test(${name})
  if(test_WITH_OBJECTS)
    target_link_libraries(${name} PRIVATE texwarp_objects
                          $<$<BOOL:${TEXWARP_HAS_CUDA}>:CUDA::cudart_static>)
  else()
    target_link_libraries(${name} PRIVATE texwarp::texwarp)
  endif()
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

# texwarp_compile_as_one(TARGETS...): each becomes one translation unit, so that the templates of
# GoogleTest and the peers are compiled once. The file-local names of its sources must differ.
function(texwarp_compile_as_one)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
