# Sourced by the other scripts: installs missing packages, and configures the build.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build=${TEXWARP_BUILD_DIR:-build}

packages_to_build=(g++ cmake ninja-build pkg-config libhwy-dev libcli11-dev libeigen3-dev
  libinsighttoolkit5-dev nlohmann-json3-dev
  # The file formats.
  libbz2-dev libcsv-dev libdcmtk-dev libdeflate-dev libexif-dev libhdf5-dev libicu-dev libisal-dev
  libjpeg-dev liblcms2-dev libmatio-dev libnifti2-dev libopenjp2-7-dev libpng-dev libpugixml-dev
  libteem-dev libtiff-dev zlib1g-dev)
packages_to_test=(libgtest-dev libgmock-dev libbenchmark-dev libopencv-dev opencv-doc mricron-data
  python3-dev python3-venv python3-clang git file dpkg-dev dcm2niix dicom3tools elastix gdal-bin
  mrtrix3 strace time)

install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so make sure that you have the equivalents of: $*"
    return
  fi
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# install_python_packages FILE: into the build folder's own environment, which goes on the PATH.
install_python_packages() {
  local environment=$build/venv
  local record=$environment/$(basename "$1")
  if ! cmp -s "$1" "$record"; then
    echo "Installing into $environment: $(xargs <"$1")"
    [[ -x $environment/bin/pip ]] || python3 -m venv "$environment"
    "$environment/bin/pip" install --quiet --disable-pip-version-check --requirement "$1"
    cp "$1" "$record"
  fi
  PATH=$(realpath "$environment/bin"):$PATH
}

# Sets `torch_python` to an interpreter with PyTorch. PyPI's build brings 3 GB of CUDA libraries, so a
# machine with micromamba and no GPU gets conda-forge's build for the CPU, in an environment apart.
install_torch() {
  if command -v nvidia-smi >/dev/null || ! command -v micromamba >/dev/null; then
    install_python_packages scripts/torch-requirements.txt
    torch_python=$(command -v python)
    return
  fi
  torch_python=$(realpath "$build")/torch/bin/python
  [[ -x $torch_python ]] || micromamba create --yes --quiet --prefix "${torch_python%/bin/*}" \
    --override-channels --channel conda-forge pytorch-cpu matplotlib-base nibabel scipy pytest hypothesis \
    "python=$(python -c 'import sysconfig; print(sysconfig.get_python_version())')"
}

# NVIDIA's installer leaves nvcc off the PATH.
if ! command -v nvcc >/dev/null && [[ -x /usr/local/cuda/bin/nvcc ]]; then
  PATH=$PATH:/usr/local/cuda/bin
fi

configure() { cmake --preset default -B "$build" --log-level=STATUS "$@"; }
build() { cmake --build "$build" --parallel "$(nproc)" "$@"; }
