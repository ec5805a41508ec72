#!/usr/bin/env bats
# The counts of whole programs against gcov's, through the harness of make validate-programs.

load ../../common

# counted SOURCE FLAG...: runs the program, and prints LINE=ITERATIONS for its loops.
counted() {
  "$GCC" -O0 --coverage "$@" -o counting
  OMP_NUM_THREADS=1 GCOV_PREFIX=$PWD/counters ./counting
  python3 -B - <<'END' | sort -n | xargs
import pathlib
from programs import counts, gcov
functions = gcov.read(pathlib.Path("counters"))
for lines, iterations in counts.place_loops([each for f in functions for each in gcov.loops(f)]):
    print(f"{lines[0].number}={iterations}")
END
}

# examples FOLDER FLAGS
examples() {
  mkdir -p "$1"
  MAKEFLAGS='' make -sB -C "$1" -f "$ROOT/examples/programs/Makefile" GCC="$GCC" FLAGS="$2"
}

# entry NAME ARGUMENTS VALUES: prints a manifest's section.
entry() {
  printf '[%s]\nbinary = modelled/%s.out\ncounting = counting/%s.out\narguments = %s\nvalues = %s\n' \
    "$1" "$1" "$@"
}

compare() {
  python3 -B "$ROOT/testsuite/validation/whole_programs.py" --manifest programs.ini --folder kept \
    --measure counts
}

# Whether each of the N programs has calls and iterations, and all are gcov's.
all_equal() {
  [ "$(grep -cE '^  (calls|iterations): [1-9][0-9]* equal, 0 differ .*, 0 not listed$' <<<"$output")" \
    = $((2 * $1)) ]
}

@test "the harness counts the runs of a loop's body, in each form of C" {
  cat >loops.c <<'END'
volatile int x;
int main(void) {
  for (int i = 0; i < 3; i++) for (int j = 0; j < 4; j++) x++;
  for (int i = 0; i < 9 && x < 17; i++) x++;
  for (int i = 0; i < 9; i++)
    if (i == 5) break;
  do x--;
  while (x > 10);
#pragma omp parallel for schedule(dynamic, 2)
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 2; j++) x++;
#pragma omp parallel for collapse(2)
  for (int i = 0; i < 5; i++)
    for (int j = 0; j < 7; j++)
      if (j) x++;
}
END
  [ "$(counted loops.c -fopenmp)" = "3=12 3=3 4=5 5=6 8=7 10=8 11=16 13=35" ]
}

@test "and of Fortran" {
  cat >loops.f90 <<'END'
integer :: i
real :: a(6)
do i = 1, 5
  a(i) = i
end do
do i = 1, 6, 2
  a(i) = i
end do
do while (i < 11)
  i = i + 1
end do
a = 2 * a
!$omp parallel do
do i = 2, 3
  a(i) = i
end do
end
END
  [ "$(counted loops.f90 -fopenmp -lgfortran)" = "3=5 6=3 9=4 12=6 14=2" ]
}

@test "the calls and iterations of the examples are gcov's, however they are optimised" {
  {
    entry heat '37 23' 'n=37 steps=23'
    entry particles '301 7' 'count=301 steps=7'
    entry multigrid '6 5' 'depth=6 cycles=5'
    entry waves '21 10' 'n=21 steps=10'
  } >programs.ini
  examples counting '-O0 --coverage'
  for level in -O0 -O2 -O3; do
    examples modelled "$level -w -fplugin=$BUILD/perfmodel.so"
    run -0 compare
    all_equal 4
  done
}

@test "so are those of a generated program with shared callees, unless a value is wrong" {
  mkdir counting modelled
  python3 -Bc 'from programs import generated; print(generated.program(150))' >many.c
  "$GCC" -O0 --coverage many.c -lm -o counting/many.out
  compile many.c -lm -o modelled/many.out
  entry many '22 3' 'n=22 steps=3' >programs.ini
  run -0 compare
  all_equal 1
  entry many '22 3' 'n=22 steps=4' >programs.ini
  run -1 compare
  [[ $output == *"MISSED counts"* ]]
}

@test "make demo gives a total for each example" {
  run -0 make_here demo
  for sizes in "$ROOT"/examples/programs/*/sizes.yaml; do
    name=$(basename "$(dirname "$sizes")")
    [[ $output == *"program "*"/$name.out"* ]]
    perfmodel program "$BUILD/demo-programs/$name.out" --sizes "$sizes" --format json |
      jq -e '.seconds > 0 and .unknown == []'
  done
}
