# Finds the libraries that own the file formats, as the target `texwarp_formats`. Debian's names for
# those that it does not find are listed in `missing`.
add_library(texwarp_formats INTERFACE)
set(missing)

# need_package(DEBIAN_NAME PACKAGE TARGET [ARGUMENTS of find_package])
macro(need_package debian package target)
  find_package(${package} ${ARGN} QUIET)
  if(${package}_FOUND)
    target_link_libraries(texwarp_formats INTERFACE ${target})
  else()
    list(APPEND missing ${debian})
  endif()
endmacro()

# need_files(DEBIAN_NAME HEADER [LIBRARIES...]): for those that have no usable CMake package. Those
# of DCMTK and OpenJPEG on Debian name programs that need not be installed.
macro(need_files debian header)
  find_path(TEXWARP_${debian}_INCLUDE ${header} PATH_SUFFIXES hdf5/serial nifti openjpeg-2.5)
  if(TEXWARP_${debian}_INCLUDE)
    target_include_directories(texwarp_formats SYSTEM INTERFACE ${TEXWARP_${debian}_INCLUDE})
  else()
    list(APPEND missing ${debian})
  endif()
  foreach(library ${ARGN})
    find_library(TEXWARP_${library}_LIBRARY ${library} PATH_SUFFIXES hdf5/serial)
    if(TEXWARP_${library}_LIBRARY)
      target_link_libraries(texwarp_formats INTERFACE ${TEXWARP_${library}_LIBRARY})
    else()
      list(APPEND missing ${debian})
    endif()
  endforeach()
endmacro()

macro(need_module debian module)
  if(PkgConfig_FOUND)
    pkg_check_modules(texwarp_${debian} QUIET IMPORTED_TARGET GLOBAL ${module})
  endif()
  if(texwarp_${debian}_FOUND)
    target_link_libraries(texwarp_formats INTERFACE PkgConfig::texwarp_${debian})
  else()
    list(APPEND missing ${debian})
  endif()
endmacro()

need_package(pkg-config PkgConfig "")
need_package(g++ Threads Threads::Threads)
need_package(libeigen3-dev Eigen3 Eigen3::Eigen 3.4 NO_MODULE)
need_package(nlohmann-json3-dev nlohmann_json nlohmann_json::nlohmann_json)
need_package(libbz2-dev BZip2 BZip2::BZip2)
need_package(libicu-dev ICU ICU::uc COMPONENTS uc)
need_package(zlib1g-dev ZLIB ZLIB::ZLIB)

need_files(libcsv-dev csv.h csv)
need_files(libdcmtk-dev dcmtk/dcmdata/dcfilefo.h dcmjpeg dcmjpls dcmdata oflog ofstd)
need_files(libhdf5-dev hdf5.h hdf5)
need_files(libisal-dev isa-l/igzip_lib.h isal)
need_files(libmatio-dev matio.h matio)
# Only its headers are used. It exports the same names as ITK's copy, with other types, so a program
# could not link both.
need_files(libnifti2-dev nifti2_io.h)
need_files(libopenjp2-7-dev openjpeg.h openjp2)
need_files(libteem-dev teem/nrrd.h teem)

need_module(libdeflate-dev libdeflate)
need_module(libexif-dev libexif)
need_module(libjpeg-dev libjpeg)
need_module(liblcms2-dev lcms2)
need_module(libpng-dev libpng>=1.6.31)
need_module(libpugixml-dev pugixml)
need_module(libtiff-dev libtiff-4>=4.5)

# Last, since it has headers of the same names as OpenJPEG's and NIfTI's.
need_package(libinsighttoolkit5-dev ITK "" 5.2 COMPONENTS ITKTransformFactory)
target_include_directories(texwarp_formats SYSTEM INTERFACE ${ITK_INCLUDE_DIRS})
target_link_libraries(texwarp_formats INTERFACE ${ITK_LIBRARIES})

list(REMOVE_DUPLICATES missing)
list(JOIN missing " " missing)
