#!/usr/bin/env bats
# What strip removes and leaves, debug files, and builds in other folders.
# shellcheck disable=SC2154 # bats sets stderr

load ../../common

OLD=$ROOT/testsuite/fixtures/format-1
FIGURES='map([(.file | sub(".*/"; "")), .line, .status, .cycles_per_iteration, .range, .bound, .ecm, .offload.kernel_seconds])'

# Every name that should not be left has the word "secret".
write_sources() {
  mkdir -p secret_folder
  cat >secret_folder/blend.c <<'END'
void unknown(double *);
__attribute__((noipa)) static void secret_blend(int secret_n, double *restrict secret_margin, const double *restrict secret_cost) {
  for (int i = 0; i < secret_n; i++)
    secret_margin[i] = 1.0734 * secret_cost[i] - 17.25;
}
__attribute__((noipa)) static int secret_callee(int x) { return x * x; }
__attribute__((noipa, visibility("hidden"))) void secret_hidden(int secret_m, int *secret_p, const int *secret_q) {
  for (int i = 0; i < secret_m; i++)
    secret_p[i] = secret_callee(secret_q[i]);
}
double a[1000], b[1000];
int c[1000];
int main(int argc, char **argv) {
  secret_blend(argc * 500, a, b);
  secret_hidden(argc, c, c + 500);
  return a[3] > 0;
}
END
}

build() {
  write_sources
  compile "$PWD/secret_folder/blend.c" "$@"
}

# is_bare STRIPPED WHOLE: the first has the figures of the second, and nothing more.
is_bare() {
  grep -q secret_margin "$2"
  run -1 grep -ae secret -e "$PWD" -e -fno-secret -e -fwrapv "$1"
  [ "$(loops "$FIGURES" "$1")" = "$(loops "$FIGURES" "$2" --loops-alone)" ]
  [ "$(loops 'map([.file, .line, .function])' "$1")" = '[["blend.c",3,"?"],["blend.c",8,"?"]]' ]
}

has_facts() {
  [ "$(loops 'map([.function, .trip_count])' "$@" -D secret_n=77 -D secret_m=5)" = '[["secret_blend",77],["secret_hidden",5]]' ]
}

strips_with() {
  needs "ld.$1"
  write_sources
  perfmodel machine show native | sed 's/^name: .*/name: secret_cpu/' >secret_folder/cpu.yaml
  local flags=("-fuse-ld=$1" -fwrapv "-Wl,--build-id" "$P-machine=$PWD/secret_folder/cpu.yaml" "$P-gpu=a100" "$P-size=secret_n=4000")
  for more in '' '-ffunction-sections -Wl,--gc-sections' '-g -gsplit-dwarf' '-g -gz' -flto; do
    [[ $1$more != lld-flto ]] || continue # lld has no plugin for GCC
    # shellcheck disable=SC2086 # the words are to be split
    build "${flags[@]}" $more -o whole
    # shellcheck disable=SC2086
    build "${flags[@]}" $more -s -o linked
    [[ $more != *-gz ]] || objcopy --decompress-debug-sections whole plain
    [[ $more == *-gz ]] || cp whole plain
    has_facts whole
    is_bare linked plain
    strip whole -o bare
    is_bare bare plain
    ./bare
    strip -g whole -o symbols
    run -1 grep -ae secret_margin -e secret_folder -e secret_cpu symbols
    objcopy --only-keep-debug whole kept
    has_facts kept
    rm -f ./*.dwo
  done
}

@test "strip removes all but figures, with bfd" { strips_with bfd; }
@test "strip removes all but figures, with gold" { strips_with gold; }
@test "strip removes all but figures, with lld" { strips_with lld; }
@test "strip removes all but figures, with mold" { strips_with mold; }

@test "objects, archives, partial links and note=summary are stripped alike" {
  build -c -o whole.o
  ld -r whole.o -o merged.o
  ar rc lib.a whole.o
  build -c "$P-note=summary" -o summary.o
  for file in merged.o lib.a summary.o; do
    strip -g $file
    run -1 grep -ae secret_margin -e secret_folder $file
    [ "$(loops "$FIGURES" $file)" = "$(loops "$FIGURES" whole.o --loops-alone)" ]
    "$GCC" -s $file -o program
    [ "$(loops "$FIGURES" program)" = "$(loops "$FIGURES" whole.o --loops-alone)" ]
  done
}

@test "the tools of packagers take the section as debug information" {
  needs dwz
  needs eu-strip
  build -g -o whole
  dwz whole
  eu-strip -f bare.debug -o bare whole
  has_facts bare
  for kind in zlib zlib-gnu; do
    objcopy --only-keep-debug --compress-debug-sections=$kind whole $kind.debug
    has_facts $kind.debug
  done
  rm bare.debug
  is_bare bare whole
}

@test "a compressed section of facts is read" {
  needs eu-elfcompress
  build -o whole
  for kind in zlib zlib-gnu; do
    eu-elfcompress --force --type $kind --name .debug.perfmodel whole -o packed
    run -1 grep -a secret_margin packed
    has_facts packed
  done
}

@test "a stripped library names the functions that it exports, and their parallel regions" {
  cat >lib.cc <<'END'
template <typename T> __attribute__((noinline)) void fill(int n, T *a) { for (int i = 0; i < n; i++) a[i] = i; }
void axpy(int n, double *a, double *b) {
  fill(n, b);
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i] += 2 * b[i];
}
END
  compile -fopenmp -fPIC -shared -s lib.cc -o lib.so
  [ "$(loops 'map([.line, .function]) | sort' lib.so)" = '[[1,"fill<double>"],[5,"axpy"]]' ]
}

@test "with a prefix map, the bytes are the same from any folder; stripped, also without" {
  for folder in one a/longer/one; do
    mkdir -p $folder
    (
      cd $folder
      write_sources
      perfmodel machine show native >base.yaml
      printf 'format: 1\ninherits: %s\n' "$PWD/base.yaml" >cpu.yaml
      given=("-Wl,--build-id" "$P-machine=$PWD/cpu.yaml" "$P-gpu=v100")
      build "${given[@]}" -s -o bare
      given+=("$P-size=trips@$PWD/secret_folder/blend.c:3=123")
      build "${given[@]}" "-ffile-prefix-map=$PWD=." -o file
      build "${given[@]}" "-fdebug-prefix-map=$PWD=/src" -o debug
      build "${given[@]}" "-ffile-prefix-map=$PWD=." "$P-keep-facts" -s -o kept
      build "${given[@]}" "-ffile-prefix-map=$PWD=." -flto -o optimised
    )
  done
  for file in bare file debug kept optimised; do
    cmp one/$file a/longer/one/$file
  done
  [ "$(loops '.[0] | [.file, .trip_count]' one/debug --cores 1)" = '["/src/secret_folder/blend.c",123]' ]
}

@test "a debug file is found by its link or build id, and only the right one" {
  mkdir bin
  build -Wl,--build-id=none -o whole
  objcopy --only-keep-debug whole facts.dbg
  objcopy --strip-all --add-gnu-debuglink=facts.dbg whole bin/program
  is_bare bin/program whole
  cp facts.dbg bin/
  has_facts bin/program
  has_facts bin
  ln -s bin/program link
  has_facts link
  mkdir bin/.debug
  mv bin/facts.dbg bin/.debug/
  has_facts bin/program
  echo >>bin/.debug/facts.dbg
  is_bare bin/program whole

  build -Wl,--build-id=0xabcdef0123456789 -o whole
  strip whole -o bare
  mkdir -p store/.build-id/ab
  objcopy --only-keep-debug whole store/.build-id/ab/cdef0123456789.debug
  is_bare bare whole
  PERFMODEL_DEBUG_PATH=$PWD/none:$PWD/store has_facts bare
  build -Wl,--build-id=0x0123456789abcdef -o other
  objcopy --only-keep-debug other bare.debug
  is_bare bare whole
}

@test "no debuginfod server is asked" {
  build -Wl,--build-id=0xabcdef0123456789 -o whole
  strip whole -o bare
  mkdir -p server/buildid/abcdef0123456789
  objcopy --only-keep-debug whole server/buildid/abcdef0123456789/debuginfo
  DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache is_bare bare whole
  [ ! -e cache ]
}

@test "a debug file among the operands completes its binary, in either order" {
  build -o whole
  objcopy --only-keep-debug whole facts
  strip whole -o bare
  has_facts bare facts
  has_facts facts bare
  has_facts whole facts
  [ "$(loops length bare whole facts "$OLD/loops.elf")" = $((4 + $(loops length "$OLD/loops.elf"))) ]
}

@test "a question that needs facts says that they were stripped" {
  build -s -o bare
  run -0 --separate-stderr perfmodel show bare
  [ -z "$stderr" ]
  while read -ra words; do
    run -2 perfmodel "${words[@]}"
    [[ $output == *'bare: its facts were stripped'*keep-facts* ]]
  done <<'END'
show bare -D n=100
show bare --machine a64fx
show bare --perf bare
explain bare blend.c:3
explain bare secret_blend
gpu bare blend.c:3 --gpu a100 --quick --emit blend.cu
measure bare blend.c:3
sizes bare
facts bare
diff bare bare --cores 2
END
  [ ! -e blend.cu ]
}

@test "keep-facts keeps them through strip" {
  build "$P-keep-facts" -s -o program
  has_facts program
  build "$P-keep-facts" -o program
  strip program
  has_facts program
}

@test "diff finds a slowdown between stripped builds, and between one and a whole one" {
  write_sources
  compile -O3 secret_folder/blend.c -o old
  sed -i 's/1.0734 \* secret_cost\[i\]/1.0734 \/ secret_cost[i] \/ secret_margin[i]/; 1i /* A line more. */' secret_folder/blend.c
  compile -O3 secret_folder/blend.c -o new
  strip old -o old.bare
  strip new -o new.bare
  for pair in 'old.bare new.bare' 'old new.bare' 'old.bare new'; do
    # shellcheck disable=SC2086 # the words are to be split
    run -1 --separate-stderr perfmodel diff $pair --fail-above 10 --format json
    [ "$(jq -c '.changes | map([.change, .old.line, .new.line])' <<<"$output")" = '[["slower",3,4]]' ]
    [[ $stderr == *'is stripped'* ]]
  done
  run -0 --separate-stderr perfmodel diff old old.bare
  [ -z "$output" ]
}

@test "objects of 0.1.0 stay whole beside new ones, stripped or not" {
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || skip 'the objects are for x86-64'
  build -c
  "$GCC" -fopenmp -no-pie blend.o "$OLD/loops.elf" -lm -o whole
  strip whole -o bare
  old='map(select(.file | endswith("loops.c")) | del(.binary)) | sort'
  for file in whole bare; do
    [ "$(loops "$old" $file)" = "$(loops "$old" "$OLD/loops.elf")" ]
    [ "$(loops 'map(select(.file | endswith("blend.c"))) | length' $file)" = 2 ]
    perfmodel explain $file relax -D n=52 >/dev/null
  done
}
