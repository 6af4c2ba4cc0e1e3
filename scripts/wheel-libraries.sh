# Sourced by scripts/wheel: builds the libraries that a portable wheel cannot take ready-made.
# conda-forge lacks some of them, and its builds of the others need a newer C++ runtime than manylinux
# allows, or bring a network stack. The sources are Debian's, with its security patches.

# Each is a source package, and the release that it comes from.
debian_sources=(cli11/bookworm dcmtk/bookworm hdf5/bookworm highway/bookworm icu/bookworm
  insighttoolkit5/bookworm lcms2/bookworm lerc/bookworm libcsv/bookworm libmatio/trixie
  nifticlib/bookworm openjpeg2/bookworm pugixml/bookworm teem/bookworm tiff/bookworm)

# with_cmake ARGUMENTS...: builds and installs the sources in the current folder.
with_cmake() {
  cmake -S . -B objects -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$libraries" \
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DBUILD_TESTING=OFF "$@"
  cmake --build objects --parallel "$(nproc)" --target install
}

# with_configure FOLDERS ARGUMENTS...: the same by autoconf, for those subfolders alone.
with_configure() {
  ./configure --prefix="$libraries" "${@:2}"
  for folder in $1; do make -C "$folder" -j "$(nproc)" install; done
}

# link_with NAME FLAGS...: whatever links that static library also gets those that it needs, directly
# after it. Any later, libjpeg-turbo would supply the names that it shares with DCMTK's 12-bit JPEG.
link_with() {
  mv "$libraries/lib/lib$1.a" "$libraries/lib/lib$1-alone.a"
  echo "INPUT(-l$1-alone ${*:2})" >"$libraries/lib/lib$1.a"
}

# C libraries are shared: the command and texwarp.io use one copy, and a user can replace those
# under the LGPL. C++ libraries are static, like the C++ runtime that they need.
shared=-DBUILD_SHARED_LIBS=ON
static=-DBUILD_SHARED_LIBS=OFF

build_cli11() { with_cmake -DCLI11_BUILD_{TESTS,EXAMPLES,DOCS}=OFF; }

build_dcmtk() {
  with_cmake $static -DBUILD_APPS=OFF -DCMAKE_CXX_STANDARD=17 -DDCMTK_ENABLE_{STL,PRIVATE_TAGS}=ON \
    -DDCMTK_MODULES='ofstd;oflog;dcmdata;dcmimgle;dcmimage;dcmjpeg;dcmjpls' \
    -DDCMTK_DEFAULT_DICT=builtin -DDCMTK_USE_DCMDICTPATH=OFF -DCMAKE_INSTALL_DATADIC=share/dcmtk \
    -DDCMTK_WITH_{DOXYGEN,ICONV,ICU,OPENJPEG,OPENSSL,PNG,SNDFILE,TIFF,WRAP,XML}=OFF
  link_with dcmjpeg -lijg{8,12,16}
  link_with dcmjpls -ldcmtkcharls
}

build_hdf5() {
  with_configure src --enable-{threadsafe,build-mode=production} --disable-{hl,static,tests,tools} \
    --with-zlib="$tools" --without-szlib
}

# Of its `contrib`, only headers are used.
build_highway() {
  with_cmake $static -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF
  cp -r hwy/contrib "$libraries/include/hwy"
}

# Converting between the forms of Unicode needs none of ICU's 30 MB of tables, so a stub stands in.
build_icu() {
  cd source
  mkdir -p lib stubdata
  CFLAGS="$CFLAGS -fPIC" CXXFLAGS="$CXXFLAGS -fPIC" \
    with_configure 'stubdata common' --enable-static --disable-shared
  link_with icuuc -licudata
}

build_insighttoolkit5() {
  with_cmake $static -DITK_BUILD_DEFAULT_MODULES=OFF -DITKGroup_Core=OFF \
    -DModule_ITKTransformFactory=ON -DITK_C{,XX}_OPTIMIZATION_FLAGS=
}

build_lcms2() {
  with_configure 'include src' --disable-static --without-{jpeg,tiff}
  make install-pkgconfigDATA
}

build_lerc() { with_cmake $static; }

build_libcsv() { with_configure . --disable-static; }

# Given a working `h5cc`, CMake would take the flags of this machine's HDF5 from it.
build_libmatio() { with_cmake -DMATIO_BUILD_TESTING=OFF -DHDF5_C_COMPILER_EXECUTABLE=/bin/false; }

# Only its headers are used.
build_nifticlib() { install -D -t "$libraries/include" nifti2/nifti{1,2,2_io}.h znzlib/znzlib.h; }

build_openjpeg2() { with_cmake $shared -DBUILD_{CODEC,STATIC_LIBS}=OFF; }

build_pugixml() { with_cmake $static; }

build_teem() {
  with_cmake $shared -DBUILD_HEX=OFF -DTeem_{PNG,LEVMAR,FFTW3,USE_LIB_INSTALL_SUBDIR}=OFF
}

# JBIG's library is under the GPL. LERC's is C++, and libtiff is linked as C.
build_tiff() {
  with_cmake $shared -Dtiff-{contrib,docs,tests,tools}=OFF -D{cxx,jbig}=OFF \
    -DCMAKE_SHARED_LINKER_FLAGS="$LDFLAGS -Wl,--exclude-libs,ALL" -DCMAKE_C_STANDARD_LIBRARIES=-l:libstdc++.a
}

# Installs each library that is not there yet into $libraries, and its licence into $licences.
build_libraries() {
  local sources=$work/sources package name
  # With package lists of its own, so that the machine's stay as they are.
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$sources/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$sources/lists" -o Dir::Cache="$sources" -o APT::Sandbox::User="$(id -un)")
  mkdir -p "$sources/lists/partial"
  printf 'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian %s main\n' \
    bookworm trixie >"$sources/sources.list"
  "${apt[@]}" update
  for package in "${debian_sources[@]}"; do
    name=${package%/*}
    [[ ! -d $licences/$name ]] || continue
    echo "Building $name; the log is $sources/$name.log"
    rm -rf "${sources:?}/$name"
    mkdir "$sources/$name"
    (
      cd "$sources/$name"
      "${apt[@]}" source "$package"
      cd "$name"-*/
      ("build_$name")
      install -D -m 644 -t "$licences/$name" debian/copyright ../*.dsc
    ) >"$sources/$name.log" 2>&1
  done
}
