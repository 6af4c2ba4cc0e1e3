#!/usr/bin/env bash
# check.sh STEP SOURCE BUILD [PYTHON]: uses an installed texwarp from outside the checkout, as a
# user would.
set -euo pipefail
step=$1 source=$2 build=$3 python=${4:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Shows a command's output only if it fails.
quietly() { "$@" >log 2>&1 || { cat log; exit 1; }; }

# build_project SOURCE FOLDER [CMAKE ARGUMENTS]
build_project() {
  quietly cmake -G Ninja -S "$1" -B "$2" -DCMAKE_PREFIX_PATH="$work/prefix" "${@:3}"
  quietly cmake --build "$2" --parallel "$(nproc)"
}

run_consumer() {
  build_project "$source/tests/install/consumer" consumer -DSAMPLES="$source/samples"
  consumer/quick_start | grep '^20.50 31.25 on '
}

# From the sdist to a wheel, which is installed in site/. The library's build is left in $build.
install_with_pip() {
  (cd "$source" && "$python" -c "import scikit_build_core.build as b; b.build_sdist('$work')") >log
  mkdir sdist
  tar xzf texwarp-*.tar.gz -C sdist --strip-components 1
  quietly "$python" -m pip wheel ./sdist --no-deps --no-index --no-build-isolation \
    -Cbuild-dir="$build" -Ccmake.define.TEXWARP_{CUDA=OFF,WARNINGS_AS_ERRORS=ON}
  quietly "$python" -m pip install texwarp-*.whl --no-deps --no-index --target site
}

if [[ $step == without_cuda ]]; then
  build=$work/sdist/build
  if [[ -n $python ]]; then
    install_with_pip
  else
    build_project "$source" "$build" -DTEXWARP_CUDA=OFF -DTEXWARP_WARNINGS_AS_ERRORS=ON \
      -DTEXWARP_BUILD_{APPS,TESTS,SAMPLES}=OFF
  fi
fi
quietly cmake --install "$build" --prefix prefix

case $step in
  package) run_consumer ;;
  without_cuda)
    run_consumer
    { TEXWARP_DEVICE=cuda consumer/quick_start 2>&1 || true; } | grep 'made without CUDA'
    if [[ -n $python ]]; then
      rm -r sdist prefix
      PYTHONPATH=site "$python" "$source/tests/install/use_wheel.py"
    fi
    ;;
  command)
    prefix/bin/texwarp info | grep cpu
    ;;
  itk_sample)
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
