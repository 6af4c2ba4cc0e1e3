cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(texwarp 1.0 REQUIRED)

# In the oldest standard that the public headers promise.
add_executable(quick_start ${SAMPLES}/quick_start.cpp)
set_target_properties(quick_start PROPERTIES CXX_STANDARD 17)
target_link_libraries(quick_start PRIVATE texwarp::texwarp)
