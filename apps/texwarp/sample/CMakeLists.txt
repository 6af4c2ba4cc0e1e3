target_sources(texwarp_command PRIVATE sample.cpp)
