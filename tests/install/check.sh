#!/usr/bin/env bash
# check.sh STEP SOURCE BUILD [PYTHON]: gets texwarp in one of the ways that a user would, outside
# the checkout, and resamples with it. The steps that compile the library leave CUDA out.
set -euo pipefail
step=$1 source=$2 build=$3 python=${4:-python3}
here=$source/tests/install
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# One instruction set is quicker to compile. The wheel has them all.
one_target=-DHWY_COMPILE_ONLY_STATIC

# Shows a command's output only if it fails.
quietly() { "$@" >log 2>&1 || { cat log; exit 1; }; }

install_from() { quietly cmake --install "$1" --prefix prefix; }

# build_project SOURCE FOLDER [CMAKE ARGUMENTS]
build_project() {
  quietly cmake -G Ninja -S "$1" -B "$2" -DCMAKE_PREFIX_PATH="$work/prefix" "${@:3}"
  quietly cmake --build "$2" --parallel "$(nproc)"
}

run_consumer() {
  build_project "$here/consumer" consumer -DSAMPLES="$source/samples" "$@"
  consumer/quick_start | grep '^20.50 31.25 on '
}

# Prints the URL of a repository that holds the sources as they are now, committed or not.
publish() {
  git init -q -b main repository
  git -C repository --work-tree="$source" add --all
  git -C repository -c user.name=test -c user.email= commit -q -m sources
  echo "file://$work/repository"
}

# Each function that the library exports has texwarp in its name, and is in an installed header; or it is
# a detail that is marked for export, as the Python module and the file library need a few to be.
check_exports() {
  local library=$1 name
  nm -DC --defined-only "$library" | cut -d' ' -f3- | sed -E 's/(<|\(|\[abi).*//' | sort -u >exports
  grep -q '^texwarp::resample$' exports
  while read -r name; do
    [[ $name == *texwarp[:_]* ]] && grep -rqwF -- "${name##*::}" prefix/include ||
      { [[ $name == texwarp::detail::* ]] && grep -rqE "TEXWARP_API .*\b${name##*::}\(" "$source/lib"; } ||
      { echo "$name is exported, but is not public"; exit 1; }
  done <exports
  readelf -d "$library" | grep -E 'SONAME.*\[libtexwarp\.so\.[0-9]+\.[0-9]+\]'
}

case $step in
  find_package)
    install_from "$build"
    run_consumer
    ;;
  fetch_content)
    run_consumer -DGIT_URL="$(publish)" -DTEXWARP_CUDA=OFF -DCMAKE_BUILD_TYPE=Debug \
      -DCMAKE_CXX_FLAGS_DEBUG=$one_target
    ;;
  cpack)
    quietly cpack --config "$build/CPackConfig.cmake" -B packages
    mkdir prefix
    tar xzf packages/texwarp-*.tar.gz -C prefix --strip-components 1
    run_consumer
    if command -v dpkg-shlibdeps >/dev/null; then
      dpkg-deb --field packages/texwarp_*.deb Depends | grep libhwy
    fi
    ;;
  wheel)
    (cd "$source" && "$python" -c "import scikit_build_core.build as b; b.build_sdist('$work')") >log
    mkdir sdist
    tar xzf texwarp-*.tar.gz -C sdist --strip-components 1
    quietly "$python" -m pip wheel ./sdist --no-deps --no-index --no-build-isolation \
      -Cbuild-dir="$work/sdist/build" -Ccmake.define.TEXWARP_{CUDA=OFF,WARNINGS_AS_ERRORS=ON}
    quietly "$python" -m pip install texwarp-*.whl --no-deps --no-index --target site
    # That build is also one with no CUDA and no tests.
    install_from sdist/build
    check_exports "$(find prefix -name libtexwarp.so)"
    run_consumer
    { TEXWARP_DEVICE=cuda consumer/quick_start 2>&1 || true; } | grep 'made without CUDA'
    rm -r sdist prefix
    PYTHONPATH=site "$python" "$here/use_wheel.py"
    if [[ -x $build/bin/texwarp ]]; then
      printf 'NRRD0004\ntype: float\ndimension: 1\nsizes: 2\nencoding: ascii\n\n1 3\n' >in.nrrd
      PYTHONPATH=site "$python" -c \
        "import texwarp.io; assert texwarp.io.resample('in.nrrd', size=1, kernel='linear').array == 2"
      PYTHONPATH=site site/bin/texwarp info in.nrrd | grep -E 'range +1 +3'
      PYTHONPATH=site site/bin/texwarp zarr --help | grep -e --deskew
    fi
    ;;
  pip_git)
    "$python" -m venv environment
    quietly environment/bin/pip install "git+$(publish)" \
      -Ccmake.define.TEXWARP_{CUDA,PYTHON_IO}=OFF -Ccmake.build-type=Debug \
      -Ccmake.define.CMAKE_CXX_FLAGS_DEBUG=$one_target
    environment/bin/python "$here/use_wheel.py"
    { environment/bin/texwarp info 2>&1 || true; } | grep 'built without'
    ;;
  command)
    install_from "$build"
    prefix/bin/texwarp info | grep cpu
    run_consumer
    printf 'NRRD0004\ntype: float\ndimension: 2\nsizes: 2 2\nencoding: ascii\n\n1.5 2 3 4\n' >in.nrrd
    printf '1 0 1\n0 1 0\n' >shift.txt
    consumer/convert in.nrrd in.nrrd lps:shift.txt out.nii.gz
    prefix/bin/texwarp info out.nii.gz | grep -E 'range +0 +4'
    ;;
  itk_sample)
    install_from "$build"
    scan=${TEXWARP_TEST_DATA:-$source/../shared/data}/CT_pitch.nii.gz
    build_project "$source/samples/itk_registration" sample
    [[ -f $scan ]] || { echo "skipped: $scan is absent (see docs/testing.md)"; exit 77; }
    prefix/bin/texwarp resample -i "$scan" -o fixed.nii --spacing 3 --antialias
    prefix/bin/texwarp resample -i "$scan" -o moving.nii --spacing 2.5 --antialias
    sample/register_scans fixed.nii moving.nii registered.nii
    diff <(prefix/bin/texwarp info fixed.nii | grep -i '^ *size') \
      <(prefix/bin/texwarp info registered.nii | grep -i '^ *size')
    ;;
  *) echo "unknown step $step" >&2; exit 2 ;;
esac
