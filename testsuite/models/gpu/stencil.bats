#!/usr/bin/env bats
# Recognition of stencils, through the real compiler.

load ../../common

described() {
  "$BUILD/tests/describe-stencils" "$@" | sed -E 's/line [0-9]+/line N/g' | sort
}

# Compares the stencils in a file of testsuite/models/gpu/stencil/forms with its comments.
recognises() {
  local source=$ROOT/testsuite/models/gpu/stencil/forms/$1
  for level in -O2 -O3; do
    compile "$level" -c "$source" -o forms.o
    diff <(sed -nE 's,^(//|!) is ,,p' "$source" | sort) <(described forms.o)
  done
}

@test "stencils in C are recognised, and near misses get a reason" {
  recognises forms.c
}

@test "stencils in C++ are recognised" {
  recognises forms.cc
}

@test "stencils in Fortran are recognised" {
  compile -x f95 -fsyntax-only /dev/null || skip "needs gfortran"
  recognises forms.f90
}

@test "the examples are stencils of four kinds" {
  compile -c "$ROOT"/examples/stencils/*.c
  diff - <(described ./*.o) <<'END'
cell: 3-D stencil with a pointer swap, halo 1 x 1 x 1; next:scratch:0 cells:field:27
hotspot: 2-D stencil with a pointer swap, halo 1 x 1; next:scratch:0 heat:field:5 power:coefficient:1
pathfinder: 1-D stencil with a pointer swap, halo 1; next:scratch:0 best:field:3 wall:per-step:1
poisson: 2-D stencil with a copy back, halo 1 x 1; next:scratch:1 u:field:4 source:coefficient:1
END
}

# The stencil is found in a clone, whose analysis numbers the symbols otherwise than the CPU's.
@test "a stencil on exchanged objects gets the sizes that were given" {
  compile -c "$ROOT/testsuite/models/gpu/stencil/forms/forms.cc"
  perfmodel gpu forms.o objects --gpu a100 --quick --depth 1 --format json \
    -D steps=7 -D a.nx=300 -D b.nx=300 -D a.ny=200 |
    jq -e '[.kernels[] | [.extents, .launches]] == [[[300, 200, 1], 7]]'
}
