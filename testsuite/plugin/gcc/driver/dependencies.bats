#!/usr/bin/env bats
# Machine and sizes files as prerequisites: in dependency files, and under ccache.

load ../../../common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$ROOT"/examples/build-systems/{smooth.[ch],sizes.yaml} .
  cp "$ROOT/examples/build-systems/machine.yaml" 'the base.yaml'
  printf 'format: 1\ninherits: the base.yaml\n' >machine.yaml
  printf 'format: 1\ninherits: v100\n' >gpu.yaml
  FILES=("$P-machine=machine.yaml" "$P-sizes=sizes.yaml")
}

@test "dependency files list what the plugin read, inherited files included" {
  compile "${FILES[@]}" "$P-gpu=gpu.yaml" -MMD -c smooth.c
  [ "$(tr -d '\n' <smooth.d | sed 's/ \\ / /g')" = \
    'smooth.o: smooth.c machine.yaml the\ base.yaml sizes.yaml gpu.yaml smooth.h' ]
  compile "$P-machine=native" -M -x c++ /dev/null >rule
  grep -F "$BUILD/perfmodel.so" rule
  run -1 grep /proc rule
}

@test "so do those of Fortran" {
  [ -f "$("$GCC" -print-prog-name=f951)" ] || skip "needs a Fortran compiler"
  echo end >empty.F90
  compile "${FILES[@]}" -MMD -c empty.F90
  grep -F 'the\ base.yaml' empty.d
}

@test "the plugin's marks in preprocessed source change nothing in the object" {
  flags=("${FILES[@]}" -g3 -gno-record-gcc-switches)
  compile "${flags[@]}" -E smooth.c -o marked.i
  grep -q '"the base.yaml"' marked.i
  "$GCC" -O2 -g3 -E smooth.c -o plain.i
  compile "${flags[@]}" -c marked.i
  compile "${flags[@]}" -c plain.i
  cmp marked.o plain.o
}

@test "-fdirectives-only, as icecc uses it, keeps the pragmas and their lines" {
  printf '#pragma perfmodel size(n = 9)\nint line = __LINE__;\n' >pragma.c
  compile -E -fdirectives-only pragma.c | tail -n 2 | cmp - pragma.c
}

# ccache_follows SETTING FLAG...: after each change, ccache gives what the compiler gives.
ccache_follows() {
  needs ccache
  unset "${!CCACHE_@}"
  # Without this sloppiness, ccache records no file that is as new as the compilation.
  export CCACHE_DIR=$PWD/cache CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime "${1?}"
  local command=("$GCC" -O2 -w -fplugin=perfmodel.so "${FILES[@]}" "${@:2}" -c smooth.c -o) file
  # ccache itself does not find a plugin by its bare name.
  install -D "$BUILD/perfmodel.so" lib/perfmodel.so
  export LD_LIBRARY_PATH=$PWD/lib
  for file in smooth.c 'the base.yaml' sizes.yaml machine.yaml lib/perfmodel.so; do
    case $file in
    the*) sed -i s/2.6/1.3/ "$file" ;;
    sizes*) sed -i s/4000/4008/ "$file" ;;
    machine*) echo 'name: other' >>"$file" ;;
    lib*) echo >>"$file" ;;
    esac
    ccache "${command[@]}" first.o
    ccache "${command[@]}" second.o
    "${command[@]}" fresh.o
    cmp first.o fresh.o
    cmp second.o fresh.o
  done
  ccache --print-stats >stats
  grep -Px 'cache_miss\t5' stats
}

@test "ccache gives no stale predictions in its direct mode" {
  ccache_follows CCACHE_DIRECT=1
  grep -Px 'direct_cache_hit\t5' stats
}

@test "nor in its preprocessor mode" {
  ccache_follows CCACHE_NODIRECT=1
  grep -Px 'preprocessed_cache_hit\t5' stats
}

@test "nor in its depend mode" {
  ccache_follows CCACHE_DEPEND=1 -MD -MF smooth.d -MT smooth.o
  grep -Px 'direct_cache_hit\t5' stats
}
