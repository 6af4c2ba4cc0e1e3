target_sources(texwarp_command PRIVATE reslice.cpp)
