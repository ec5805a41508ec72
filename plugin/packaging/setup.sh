#!/bin/bash
# Installs the Debian packages that are missing.  Elsewhere, lists them.
#
# usage: setup.sh [GROUP...]
# doc/building.md describes the groups that go beyond what building and testing need.
set -euo pipefail

major=$("${GCC:-gcc}" -dumpversion 2>/dev/null | cut -d. -f1) || major=12
packages=(gcc g++ gfortran make binutils libgmp-dev libyaml-dev libelf-dev libdw-dev
  libyajl-dev libcsv-dev libiberty-dev libhwloc-dev libcmocka-dev bats jq python3 libeigen3-dev
  lld mold dwz elfutils ccache cmake meson ninja-build pkg-config mandoc mpich)
if [ ! -f "$("${GCC:-gcc}" -print-file-name=plugin 2>/dev/null)/include/gcc-plugin.h" ]; then
  case ${GCC:-gcc} in
  aarch64-linux-gnu-*) packages+=("gcc-$major-plugin-dev-aarch64-linux-gnu") ;;
  *) packages+=("gcc-$major-plugin-dev") ;;
  esac
fi
for group in "$@"; do
  case $group in
  lint) packages+=(clang-format clang-tidy shellcheck flake8 mypy eslint tidy sassc yamllint
    gawk cmake-format) ;;
  compilers)
    packages+=(gcc-11 g++-11 gfortran-11 gcc-11-plugin-dev)
    [ "$(uname -m)" = aarch64 ] ||
      packages+=({gcc,g++,gfortran}-aarch64-linux-gnu gcc-12-plugin-dev-aarch64-linux-gnu)
    ;;
  corpus) packages+=(gcc-12-source libstb-dev dpkg-dev xz-utils tcl valgrind) ;;
  validate) packages+=(llvm valgrind linux-perf libx11-dev dpkg-dev python3-jsonschema python3-yaml time
    libopenblas-serial-dev) ;;
  packaging) packages+=(git build-essential debhelper lintian) ;;
  fuzz) packages+=(clang libclang-rt-dev llvm) ;;
  distributed) packages+=(iproute2 icecc distcc) ;;
  report) packages+=(chromium fonts-dejavu-core linux-perf) ;;
  *)
    echo "setup.sh: unknown group '$group'; doc/building.md lists them" >&2
    exit 2
    ;;
  esac
done

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian. Install your system's equivalents of:"
  echo "  ${packages[*]}"
  exit 0
fi
missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
    missing+=("$package")
done
((${#missing[@]})) || exit 0
echo "Installing ${missing[*]}"
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq || echo "setup.sh: going on with the package lists at hand" >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
  "${missing[@]}"
