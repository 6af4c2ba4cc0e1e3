# texwarp_add_unit(TARGET NAME SOURCES...): sources that are compiled as one translation unit, so
# that the headers they share are parsed and instantiated once. Their file-local names must differ.
function(texwarp_add_unit target name)
  target_sources(${target} PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${name})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

  # Never built: it gives each source an entry in compile_commands.json, for editors and linters.
  if(NOT TARGET ${target}_sources)
    add_library(${target}_sources OBJECT EXCLUDE_FROM_ALL)
    set_target_properties(${target}_sources PROPERTIES
      COMPILE_DEFINITIONS $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>
      INCLUDE_DIRECTORIES $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_include_directories(${target}_sources SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
  endif()
  target_sources(${target}_sources PRIVATE ${ARGN})
endfunction()
