#!/usr/bin/env bats
# perfmodel show --perf.  Most profiles here are written as `perf script` prints them, with the
# addresses that objdump gives for an instruction that only one loop has.

load common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cat >p.c <<'END'
#include <math.h>
#include <stdlib.h>
__attribute__((noipa)) void nest(int n, double *restrict a, double *restrict b) {
  for (int j = 0; j < n; j++) {
    b[j] = __builtin_sqrt(b[j]);
    for (int i = 0; i < n; i++)
      a[i] = a[i] / b[j] + 1;
  }
}
__attribute__((noipa)) void logs(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] = log(a[i] + 2);
}
int main(int argc, char **argv) {
  double *a = calloc(12000, sizeof *a), *b = calloc(12000, sizeof *b);
  logs(12000, b);
  nest(12000, a, b);
}
END
}

# address FILE PATTERN: that of the first instruction that matches, in hexadecimal.
address() {
  objdump -d --no-show-raw-insn "$1" | awk "/^ .*$2/ { sub(\":\", \"\", \$1); print \$1; exit }"
}

# samples COUNT ADDRESS FILE: a millisecond each.
samples() {
  yes "7 1000000 cpu-clock:u: $(printf %x "$2") ($3)" | head -n "$1"
}

measured() {
  perfmodel show --format json "$@" |
    jq -c '[.loops[] | [.line, (.measured | .own_samples, .samples, .share, .seconds)]]'
}

# check_placed FILE BIAS START: its offset 0 is loaded at START, and its addresses moved by BIAS.
check_placed() {
  {
    printf '7 PERF_RECORD_MMAP2 7/7: [%#x(0x100000) @ 0 fe:00 1 0]: r-xp /elsewhere/%s\n' "$3" "$1"
    samples 90000 $(($2 + 0x$(address "$1" div))) "/elsewhere/$1"
    samples 50000 $(($2 + 0x$(address "$1" sqrt))) "/elsewhere/$1"
    samples 60000 0xffffffff81000000 '[kernel.kallsyms]'
  } >samples.txt
  [ "$(measured "$1" --perf samples.txt | tee /dev/stderr)" = \
    '[[6,90000,90000,0.45,90],[4,50000,140000,0.7,140],[11,0,0,0,0]]' ]
}

@test "samples reach their loops in executables and libraries" {
  compile -fno-math-errno -fPIC -c p.c
  "$GCC" -pie p.o -o pie -lm
  "$GCC" -no-pie p.o -o fixed -lm
  "$GCC" -shared -s p.o -o lib.so -lm
  check_placed pie 0x55550000 0x55550000
  check_placed fixed 0 0x400000
  check_placed lib.so 0x7f0000000000 0x7f0000000000
}

@test "a sample in a callee goes to the loop that calls it" {
  compile -fno-math-errno -fPIE -pie p.c -o p -lm
  printf '7 500 cycles:\n\t 77 (/lib/libm.so.6)\n\t %x (/x/p)\n\n7 1500 cycles:\n\t 77 (/lib/libc.so)\n' \
    $((0x$(address p '(call|bl).*<log@') + 4)) >samples.txt
  [ "$(measured p --perf samples.txt --top 1)" = '[[11,1,1,0.25,null]]' ]
}

@test "an unusable profile or binary is an error" {
  compile -fno-math-errno p.c -o p -lm
  compile -c p.c
  samples 1 1 /x/p >samples.txt
  run -2 perfmodel show p.o --perf samples.txt
  [[ $output == *"give the executable"* ]]
  run -2 perfmodel show p --perf p.c
  [[ $output == *"no samples found"* ]]
  run -2 perfmodel show p --perf absent
}

@test "a recording of perf is read, and refused once the program is rebuilt" {
  needs perf
  compile -fno-math-errno -Wl,--build-id p.c -o p -lm
  HOME=$PWD perf record -q -e cpu-clock:u -o perf.data ./p || skip "perf cannot record here"
  perfmodel show p --perf perf.data --top 1 --format json |
    jq -e '.loops[0] | .line == 6 and .measured.share > 0.5'
  compile -O1 -Wl,--build-id p.c -o p -lm
  run -2 perfmodel show p --perf perf.data
  [[ $output == *"record again"* ]]
}
