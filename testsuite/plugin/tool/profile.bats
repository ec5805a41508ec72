#!/usr/bin/env bats
# perfmodel show --perf.  Most profiles here are written as `perf script` prints them, with the
# addresses that objdump gives for an instruction that only one loop has.

load ../../common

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
  "$GCC" -shared -Wl,-x p.o -o lib.so -lm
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

# mapped START OFFSET: the line for the code of /x/p.
mapped() {
  printf '7 PERF_RECORD_MMAP2 7/7: [%#x(0x800000) @ %#x fe:00 1 0]: r-xp /x/p\n' "$1" "$2"
}

# chain NUMBER...: a sample with these frames in /x/p.
chain() {
  echo '7 1000000 cpu-clock:'
  printf '\t%16x (/x/p)\n' "$@"
  echo
}

@test "the frames of a chain may be offsets, as in perf 6.1, or addresses, as in 6.12" {
  compile -fno-math-errno -fPIE -pie p.c -o p -lm
  for bias in 0 0x555500000000; do
    {
      mapped 0x555500000000 0
      chain $((bias + 0x$(address p div)))
      chain $((bias + 8)) $((bias + 0x$(address p '(call|bl).*<log@') + 4))
    } >samples.txt
    [ "$(measured p --perf samples.txt --sort source)" = \
      '[[4,0,1,0.5,0.001],[6,1,1,0.5,0.001],[11,1,1,0.5,0.001]]' ]
  done
  grep -v MMAP samples.txt >unmapped.txt
  run perfmodel show p --perf unmapped.txt
  [[ $output == *"warning: unmapped.txt has no samples in p"* ]]
}

@test "a number that may be either is read as the other frames are" {
  echo '.text; .skip 0x400000' >large.s
  compile -fno-math-errno -no-pie large.s p.c -Wa,--noexecstack -o p -lm
  at=$((0x$(address p div)))
  # The code has the addresses from 4 to 12 MiB, and the offsets up to 8 MiB.
  { mapped 0x400000 0 && chain $((at - 0x400000)) && chain 0x1000; } >offsets.txt
  [ "$(measured p --perf offsets.txt --top 1)" = '[[6,1,1,0.5,0.001]]' ]
  compile -fno-math-errno -no-pie p.c large.s -Wa,--noexecstack -o p -lm
  { mapped 0x400000 0 && chain $((0x$(address p div))) && chain 0x800100; } >addresses.txt
  [ "$(measured p --perf addresses.txt --top 1)" = '[[6,1,1,0.5,0.001]]' ]
}

@test "of several events, the one that measures time counts" {
  compile -fno-math-errno -fPIE -pie p.c -o p -lm
  # counted FIRST SECOND: the samples of a loop that has one of the first event, and two of the second.
  counted() {
    {
      mapped 0 0
      printf "7 1000 %s: $(address p div) (/x/p)\n" "$1" "$2" "$2"
    } >samples.txt
    perfmodel show p --perf samples.txt --format json 2>errors | jq '[.loops[].measured.own_samples] | add'
  }
  [ "$(counted page-faults cpu-clock)" = 2 ]
  [ "$(counted task-clock:u page-faults:u)" = 1 ]
  [ "$(counted cycles:P cpu-clock/period=1000/)" = 2 ]
  [ "$(counted stalled-cycles-frontend cycles:uP)" = 2 ]
  [ "$(counted cycles:k cycles:u)" = 2 ]
  [ "$(counted cpu_core/instructions/ cpu_core/cycles/)" = 2 ]
  [ "$(counted cpu_atom/cycles/P cpu_core/cycles/P)" = 3 ]
  [ ! -s errors ]
  [ "$(counted cache-misses page-faults)" = 1 ]
  grep -q 'the shares are those of cache-misses' errors
}

@test "a recording with call graphs and page faults gives the time" {
  needs perf
  compile -fno-math-errno p.c -o p -lm
  HOME=$PWD perf record -q -g -e page-faults:u -e cpu-clock:u -o perf.data ./p || skip "perf cannot record here"
  perfmodel show p --perf perf.data --top 1 --format json |
    jq -e '.loops[0] | .line == 6 and .measured.share > 0.5 and .measured.seconds > 0'
}

@test "a debug file serves beside its binary, and is refused alone" {
  compile -fno-math-errno -fPIE -pie -Wl,--build-id p.c -o p -lm
  chain $((0x$(address p div))) >samples.txt
  objcopy --only-keep-debug p p.debug
  strip p
  [ "$(measured p p.debug --perf samples.txt --top 1)" = '[[6,1,1,1,0.001]]' ]
  run -2 perfmodel show p.debug --perf samples.txt
  [[ $output == *"p.debug is a debug file"* ]]
}
