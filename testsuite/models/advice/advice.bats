#!/usr/bin/env bats
# The advice as a user meets it: in the compiler, in the tool, and in the examples.

load ../../common

x86_only() {
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || skip "needs x86-64"
}

# build FOLDER/NAME.c: compiles an example to NAME.o with its own flags.
build() {
  local flags
  read -ra flags < <(sed -n 's|.*Flags: \(.*\) \*/|\1|p' "$1")
  compile "${flags[@]/native/znver3}" "$P-machine=znver3" -c "$1"
}

# pieces ID MACHINE FOLDER/NAME.c: how often NAME.o draws that advice; as a program if it is one.
pieces() {
  local object wanted="select(.id == \"$1\" and (.attained | not))"
  object=$(basename "$3" .c).o
  if grep -q '^int main(' "$3"; then
    perfmodel program --format json --machine "$2" "$object" | jq "[.advice[] | $wanted] | length"
  else
    loops "[.[].advice[]? | $wanted] | length" --machine "$2" "$object"
  fi
}

warn() {
  "$GCC" -fplugin="$BUILD/perfmodel.so" -O2 -c "$ROOT/examples/advice/struct-of-arrays/before.c" "$@"
}

@test "each example draws its advice before, and not after" {
  x86_only
  [ "$("$GCC" -dumpversion | cut -d. -f1)" -ge 12 ] || skip "needs GCC 12, for the pragmas"
  for folder in "$ROOT"/examples/advice/*; do
    id=${folder##*/}
    machine=$(sed -n 's/.*Machine: \([a-z0-9-]*\).*/\1/p' "$folder/before.c")
    [[ $id == @(stagger|pad-leading|use)-* ]] && machine=znver3
    echo "$id"
    build "$folder/before.c"
    [ "$(pieces "$id" "${machine:-sapphirerapids}" "$folder/before.c")" -eq 1 ]
    # More cores, and a setting of the environment, do not show in the code.
    [ "$id" = core-count ] || grep -q Environment: "$folder/after.c" && continue
    build "$folder/after.c"
    [ "$(pieces "$id" "${machine:-sapphirerapids}" "$folder/after.c")" -eq 0 ]
  done
}

@test "restrict is advised just where GCC may not test for overlap at run time" {
  x86_only
  echo 'void f(float *c, float *a, float *b) { for (int i = 0; i < 512; i++) c[i] = a[i] * b[i]; }' >f.c
  for limit in 1:true 2:false; do
    run -0 compile -O3 --param "vect-max-version-for-alias-checks=${limit%:*}" -fopt-info-vec \
      "$P-machine=znver3" -c f.c
    [[ $output == *vectorized* ]] && scalar=false || scalar=true
    [ "$scalar" = "${limit#*:}" ]
    [ "$(loops 'any(.[].advice[]?; .id == "add-restrict")' f.o)" = "$scalar" ]
  done
}

@test "the best advice follows the warning, and is the tool's first" {
  run -0 warn -fdiagnostics-plain-output
  [[ ${lines[1]} == *"warning: loop is memory-bound"* ]]
  [[ ${lines[2]} == *"note: $(loops '.[0].advice[0].text' before.o | jq -r .) [perfmodel: struct-of-arrays]" ]]
  [[ ${lines[3]} == *"note: not vectorised: "* && ${#lines[@]} -eq 4 ]]
}

@test "there is no note without its warning" {
  run -0 warn -Wno-disabled-optimization
  [ -z "$output" ]
}

@test "an id is switched off by the plugin's argument, and by the tool's option" {
  run -0 warn "$P-no-advice=struct-of-arrays"
  [[ $output == *warning:* && $output != *struct-of-arrays\]* ]]
  [ "$(loops 'any(.[].advice[]; .id == "struct-of-arrays")' before.o)" = false ]
  warn -w
  [ "$(loops 'any(.[].advice[]; .id == "struct-of-arrays")' before.o)" = true ]
  [ "$(loops '[.[].advice[]?]' --no-advice all before.o)" = '[]' ]
}

@test "no-advice=all, as the first release stored it, also leaves the later kinds out" {
  x86_only
  first=interchange-loops,block-for-cache,pad-leading-dimension,stagger-allocations,struct-of-arrays
  first+=,non-temporal-stores,fuse-loops,split-reduction,add-restrict,use-march,float-literals,core-count
  compile "$P-no-advice=$first" -c "$ROOT/examples/advice/distribute-loops/before.c"
  [ "$(loops 'any(.[].advice[]?; .id == "distribute-loops")' before.o)" = true ]
  compile "$P-no-advice=$first,offload" -c "$ROOT/examples/advice/distribute-loops/before.c"
  [ "$(loops '[.[].advice[]?]' before.o)" = '[]' ]
}

@test "no cores are advised where one was measured to draw all the bandwidth" {
  x86_only
  build "$ROOT/examples/advice/core-count/before.c"
  advised() {
    printf '%s\n' 'format: 1' 'inherits: haswell' 'name: measured' 'memory:' \
      '  saturated: {load: 30 GB/s, triad: 30 GB/s, copy: 30 GB/s, update: 30 GB/s}' \
      "  single_core: {load: $1 GB/s, triad: $1 GB/s, copy: $1 GB/s, update: $1 GB/s}" >measured.yaml
    loops 'any(.[].advice[]; .id == "core-count")' --machine measured.yaml before.o
  }
  [ "$(advised 10)" = true ]
  [ "$(advised 30)" = false ]
}

@test "the compiler knows the -march that is advised" {
  x86_only
  build "$ROOT/examples/advice/use-march/before.c"
  for machine in generic-x86-64 sandybridge sapphirerapids znver3 znver4 znver5; do
    flag=$(loops '.[].advice[].text' --machine "$machine" before.o | grep -o -- '-march=[a-z0-9-]*')
    "$GCC" "$flag" -E -x c /dev/null
  done
}

@test "an unknown id is an error" {
  run -1 warn "$P-no-advice=fuse"
  [[ $output == *"unknown advice"*fuse* ]]
  warn -w
  run -2 perfmodel show --no-advice block-for-cach before.o
  [[ $output == *"did you mean 'block-for-cache'"* ]]
}

@test "every id has a section in the manual, and every one for a CPU an example" {
  warn -w
  run -2 perfmodel show --no-advice '?' before.o
  IFS=', ' read -ra ids <<<"${lines[0]#*expected all, }"
  [ "${#ids[@]}" -ge 13 ]
  for id in "${ids[@]}"; do
    grep -qx "### $id" "$ROOT/doc/advice.md"
    [ "$id" = offload ] || [ -f "$ROOT/examples/advice/$id/after.c" ]
  done
}

@test "a guest is told of the cores that it has, although they do not saturate memory" {
  printf 'format: 1\ninherits: skylake-avx512\nprocessor: {available: 2}\n' >guest.yaml
  echo 'void f(double *restrict a, double *b) { for (int i = 0; i < 1 << 26; i++) a[i] += b[i]; }' >k.c
  compile -c k.c
  run -0 perfmodel show k.o --machine guest.yaml --format json
  [[ $output == *"on 2 cores (they do not saturate memory)"* ]]
}
