#!/bin/bash
# run.sh FOLDER NAME SECONDS [OPTION...]: runs a fuzzer for so much processor time, with these
# options of libFuzzer.  After a finding, `./fuzz-NAME FILE` in FOLDER repeats it.
set -u
cd "$1" || exit
name=$2 seconds=$3
shift 3
mkdir -p "corpus/$name"
export UBSAN_OPTIONS=${UBSAN_OPTIONS:-halt_on_error=1:print_stacktrace=1}
export ASAN_OPTIONS=${ASAN_OPTIONS:-malloc_context_size=0:quarantine_size_mb=64}
# The entropic schedule would take most of the time, with so many edges.
fuzz() (
  ulimit -S -t "$seconds"
  exec "./fuzz-$name" -entropic=0 -max_len=26000 -malloc_limit_mb=256 -close_fd_mask=3 \
    -print_final_stats=1 -print_funcs=0 -artifact_prefix="$name-" "$@" "corpus/$name" "seeds/$name"
)
TIMEFORMAT='processor time: %1U s user, %1S s system'
{ time fuzz "$@"; } 2>"$name.log"
status=$?
if ((status != 0)); then
  grep -v '^#[0-9]' "$name.log" | tail -n 60
  exit 1
fi
echo "$name: no finding in $(sed -n 's/^stat::number_of_executed_units: *//p' "$name.log") runs;" \
  "$(tail -n 1 "$name.log")"
