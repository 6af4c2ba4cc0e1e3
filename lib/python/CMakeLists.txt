find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
# Earlier ones cannot take the capsules of DLPack 1.0.
find_package(nanobind CONFIG REQUIRED)
if(nanobind_VERSION VERSION_LESS 2.10)
  message(FATAL_ERROR "texwarp needs nanobind 2.10 or later, not ${nanobind_VERSION}")
endif()

nanobind_add_module(texwarp_python STABLE_ABI NB_SUPPRESS_WARNINGS
  module/arrays.cpp
  module/chunks.cpp
  module/context.cpp
  module/gradients.cpp
  module/jobs.cpp
  module/module.cpp
  module/options.cpp
  module/peers.cpp
  module/splines.cpp
  module/transforms.cpp)
target_include_directories(texwarp_python PRIVATE ..)
target_link_libraries(texwarp_python PRIVATE texwarp::texwarp)
# A RUNPATH would hide the interpreter's RPATH, by which a conda environment finds its own libstdc++.
# The system's would be loaded in its place, and be too old for packages that are imported later.
target_link_options(texwarp_python PRIVATE LINKER:--disable-new-dtags)
texwarp_set_warnings(texwarp_python)

set(package ${PROJECT_BINARY_DIR}/python/texwarp)
set_target_properties(texwarp_python PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH $ORIGIN)

# The compiled module's types, for mypy.
nanobind_add_stub(texwarp_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package}
                  DEPENDS texwarp_python)

# A module of its own, so that the libraries of the formats are loaded only with texwarp.io.
if(TEXWARP_PYTHON_IO AND TARGET texwarp_io_code)
  nanobind_add_module(texwarp_python_io STABLE_ABI NB_SUPPRESS_WARNINGS)
  texwarp_add_unit(texwarp_python_io files files/images.cpp files/module.cpp files/steps.cpp)
  target_link_libraries(texwarp_python_io PRIVATE texwarp_io_code texwarp_formats)
  target_link_options(texwarp_python_io PRIVATE
    LINKER:--disable-new-dtags LINKER:--as-needed LINKER:--exclude-libs,ALL)
  texwarp_set_warnings(texwarp_python_io)
  set_target_properties(texwarp_python_io PROPERTIES
    OUTPUT_NAME _files
    LIBRARY_OUTPUT_DIRECTORY ${package}
    INSTALL_RPATH $ORIGIN
    INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(texwarp_python texwarp_python_io)
  install(TARGETS texwarp_python_io LIBRARY DESTINATION texwarp COMPONENT python EXCLUDE_FROM_ALL)
endif()

# With links to the sources, the build folder's python/ can go on PYTHONPATH.
file(GLOB_RECURSE old_links ${package}/*.py)
set(headers include-${PROJECT_VERSION})
file(REMOVE ${package}/${headers} ${old_links})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/texwarp
     texwarp/*.py texwarp/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/texwarp/${source} ${package}/${source} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/lib/include ${package}/${headers} SYMBOLIC)

# What a wheel holds besides the sources. It cannot hold links, so the library goes by its soname.
install(TARGETS texwarp_python LIBRARY DESTINATION texwarp COMPONENT python EXCLUDE_FROM_ALL)
install(PROGRAMS $<TARGET_FILE:texwarp> RENAME $<TARGET_SONAME_FILE_NAME:texwarp>
        DESTINATION texwarp COMPONENT python EXCLUDE_FROM_ALL)
install(FILES texwarp_launcher.py DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY ../include/ DESTINATION texwarp/${headers} COMPONENT python EXCLUDE_FROM_ALL
        REGEX "include/texwarp/(itk|opencv)" EXCLUDE)

# A wheel brings its own Highway, so that it also works where that is not installed.
find_package(hwy CONFIG REQUIRED)
get_target_property(highway_kind hwy::hwy TYPE)
if(SKBUILD AND highway_kind STREQUAL "SHARED_LIBRARY")
  set_target_properties(texwarp PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  install(PROGRAMS $<TARGET_FILE:hwy::hwy> RENAME $<TARGET_SONAME_FILE_NAME:hwy::hwy>
          DESTINATION texwarp COMPONENT python EXCLUDE_FROM_ALL)
  find_file(HIGHWAY_LICENCE NAMES copyright LICENSE PATHS ${CMAKE_PREFIX_PATH} /usr/local /usr
            PATH_SUFFIXES share/doc/libhwy-dev share/licenses/highway NO_DEFAULT_PATH)
  if(HIGHWAY_LICENCE)
    file(REAL_PATH ${HIGHWAY_LICENCE} licence)
    install(FILES ${licence} RENAME libhwy-licence.txt
            DESTINATION texwarp COMPONENT python EXCLUDE_FROM_ALL)
  endif()
endif()

# Last, since the installed module can be imported only once its libraries are beside it.
nanobind_add_stub(installed_stub INSTALL_TIME MODULE _core OUTPUT texwarp/_core.pyi
                  PYTHON_PATH texwarp COMPONENT python EXCLUDE_FROM_ALL)
