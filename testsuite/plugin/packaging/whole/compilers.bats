#!/usr/bin/env bats
# One installation for several compilers.

load ../../../common

@test "one name reaches each compiler's build, or says that it is missing" {
  needs gcc-11
  [ -f "$(gcc-11 -print-file-name=plugin)/include/gcc-plugin.h" ] || skip "needs gcc-11-plugin-dev"
  [ "$("$GCC" -dumpversion)" != 11 ] || skip "needs GCC to be another than gcc-11"
  export LD_LIBRARY_PATH=$PWD/prefix/lib
  make_here install PREFIX="$PWD/prefix"
  run -1 gcc-11 -fplugin=perfmodel.so -c "$KERNELS"
  [[ $output == *"no build for GCC $(gcc-11 -dumpfullversion) "* ]]

  make_here -j"$(nproc)" install PREFIX="$PWD/prefix" GCC=gcc-11 BUILD="${MAKE_BUILD:-build}/gcc-11" \
    COMMON_BUILD="${COMMON_BUILD:-build}"
  for compiler in "$GCC" gcc-11; do
    "$compiler" -O2 -w -fplugin=perfmodel.so -c "$KERNELS" -o kernels.o
    prefix/bin/perfmodel show kernels.o
  done

  make_here uninstall PREFIX="$PWD/prefix"
  gcc-11 -O2 -w -fplugin=perfmodel.so -c "$KERNELS"
  make_here uninstall PREFIX="$PWD/prefix" GCC=gcc-11
  [ -z "$(find prefix ! -type d)" ]
}
