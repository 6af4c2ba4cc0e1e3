add_subdirectory(texwarp)
