add_subdirectory(texwarp)
add_subdirectory(itk_plugin)
