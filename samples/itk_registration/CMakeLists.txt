# A project of its own, against an installed texwarp:
#   cmake -S samples/itk_registration -B build-sample -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
# C is for the HDF5 check inside ITK's package.
project(itk_registration LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(texwarp REQUIRED)
find_package(ITK 5.2 REQUIRED COMPONENTS ITKImageGrid ITKDisplacementField ITKRegistrationMethodsv4
             ITKIONIFTI ITKIONRRD ITKIOMeta)
include(${ITK_USE_FILE})

add_executable(register_scans register_scans.cpp)
target_compile_features(register_scans PRIVATE cxx_std_17)
target_link_libraries(register_scans PRIVATE texwarp::texwarp ${ITK_LIBRARIES})
