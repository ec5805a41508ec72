#!/usr/bin/env bats
# What the plugin leaves out or abridges to save the compiler's time.

load ../../../common

@test "assembly that the user keeps is printable, and assembles to the same notes" {
  compile -c "$ROOT/examples/jacobi.c" -o direct.o
  compile -S "$ROOT/examples/jacobi.c" -o kept.s
  compile -c -save-temps "$ROOT/examples/jacobi.c" -o saved.o
  [ "$(cat kept.s saved.s | LC_ALL=C tr -d '[:print:]\t\n' | wc -c)" = 0 ]
  "$GCC" -c kept.s -o kept.o
  for section in .debug.perfmodel .note.perfmodel; do
    readelf -x $section direct.o | grep -q perfmodel
    diff <(readelf -x $section direct.o) <(readelf -x $section kept.o)
  done
}

@test "without optimisation, the tool finds the thresholds that a summary stores" {
  compile -O0 -c "$ROOT/examples/jacobi.c" -o full.o
  compile -O0 -c -fplugin-arg-perfmodel-note=summary "$ROOT/examples/jacobi.c" -o summary.o
  [ "$(loops 'map(.thresholds | length) | add > 0' summary.o)" = true ]
  [ "$(loops 'map(.thresholds)' full.o)" = "$(loops 'map(.thresholds)' summary.o)" ]
}
