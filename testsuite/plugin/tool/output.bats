#!/usr/bin/env bats
# Output that cannot be written, and names that would break out of it.

load ../../common

stencil() {
  echo "void ${1:-blur}(int n, float *restrict ${2:-out}, const float *in) {
    for (int j = 1; j < n - 1; j++) for (int i = 1; i < n - 1; i++)
      ${2:-out}[j * n + i] = in[j * n + i - 1] + in[j * n + i + 1] + in[j * n + i + n]; }"
}

writers=('report k.o -o' 'sizes k.o -o' 'machine show haswell -o' 'show k.o -o'
  'gpu k.o blur --gpu v100 -D n=64 --block 32x4 --plain --quick --emit')

# spared FILE ARGUMENT...: the command is refused, and FILE stays as it is.
spared() {
  cp "$1" "$BATS_TEST_TMPDIR/before"
  run -2 perfmodel "${@:2}"
  [[ $output == *'cannot write '* ]] || { echo "$output" && false; }
  cmp "$1" "$BATS_TEST_TMPDIR/before"
}

emitters=('gpu k.o blur --gpu v100 -D n=64 --block 32x4 --plain --quick --emit'
  'measure k.o blur -D n=64 --seconds 0.01 --emit')

@test "a file that cannot be written whole leaves the old one, and nothing else" {
  stencil | compile -x c -c - -o k.o
  mkdir out
  for words in "${writers[@]}"; do
    echo 'format: 1' >out/file
    run -2 bash -c "set -o pipefail; (ulimit -f 0 && exec perfmodel $words out/file) 2>&1 | cat"
    [[ $output == *'cannot write out/file: File too large'* ]]
    [[ $(ls -A out) = file && $(cat out/file) = 'format: 1' ]]
    # shellcheck disable=SC2086 # the words are to be split
    run -2 perfmodel $words /dev/full
    [[ $output == *'No space left on device'* ]]
  done
}

@test "a full standard output is an error, and a closed pipe is not" {
  stencil | compile -x c -c - -o k.o
  for words in 'show k.o' 'facts k.o' 'explain k.o blur' 'report k.o -o -' --help; do
    run -2 bash -c "perfmodel $words >/dev/full"
    [[ $output == *'cannot write the output'* ]]
    # shellcheck disable=SC2086 # the words are to be split
    run -0 python3 -c 'import os, subprocess, sys
reader, writer = os.pipe()
os.close(reader)
sys.exit(subprocess.run(sys.argv[1:], stdout=writer).returncode)' perfmodel $words
    [ -z "$output" ]
  done
}

@test "output spares the input, a link and a file that is appended to" {
  stencil | compile -x c -c - -o k.o
  run -2 perfmodel sizes k.o -o ./k.o
  [[ $output == *'it is the input'* ]]
  echo first >log
  perfmodel sizes k.o -o /dev/stdout >>log
  [[ $(head -n 1 log) = first && $(cat log) == *'format: 1'* ]]
  ln -s log link
  perfmodel show k.o -o link
  [[ -L link && $(head -n 1 log) != first ]]
  perfmodel sizes k.o -o "$(printf '%0255d' 0)"
}

# shellcheck disable=SC2086 # the words are to be split
@test "no command writes over a source that a note names, by any path or link" {
  mkdir src
  stencil >src/k.h
  echo '#include "k.h"' >src/k.c
  compile -c src/k.c
  ln -s src/k.c soft
  ln src/k.h hard
  for words in "${emitters[@]}" 'report k.o -o' 'sizes k.o -o' 'show k.o -o' 'facts k.o -o' \
    'explain k.o blur -o' 'diff k.o k.o -o'; do
    for path in src/k.c "$PWD/src/../src/k.h" soft hard; do
      spared "$path" $words "$path"
    done
  done
}

# shellcheck disable=SC2086 # the words are to be split
@test "a source is spared if the note has a mapped path, but a namesake that we wrote is not" {
  mkdir src out
  stencil >src/k.c
  compile -c "$PWD/src/k.c" -ffile-prefix-map="$PWD/src=/nowhere"
  ln -s src/k.c soft
  for words in "${emitters[@]}"; do
    spared src/k.c $words src/k.c
    spared src/k.c $words soft
    perfmodel $words out/k.c
    perfmodel $words out/k.c
  done
  "$GCC" -shared -s k.o -o k.so
  spared src/k.c show k.so -o src/k.c
}

@test "no command writes over a file that it reads" {
  mkdir dir
  stencil | compile -x c -c - -o dir/k.o
  cp dir/k.o .
  printf 'format: 1\ninherits: native.yaml\n' >m.yaml
  perfmodel machine show native >native.yaml
  perfmodel machine show v100 >g.yaml
  printf 'format: 1\nsizes: {n: 64}\n' >s.yaml
  echo 32x4 >plans.txt
  echo '0x1000 blur' >perf.txt
  printf 'kernel,binary,loop,sizes,block,seconds\na,k.o,blur,n=64,32x8,2\na,k.o,blur,n=64,64x1,1\n' >t.csv
  ar rcT thin.a k.o
  ln native.yaml hard
  spared dir/k.o report dir -o dir/k.o
  spared k.o show thin.a -o k.o
  for file in m.yaml native.yaml hard; do
    spared $file report k.o --machine m.yaml -o $file
    spared $file sizes k.o --machine m.yaml -o $file
    spared $file machine show m.yaml -o $file
    spared $file calibrate --machine m.yaml -o $file
  done
  spared g.yaml calibrate --gpu --machine g.yaml -o g.yaml
  spared s.yaml report k.o -o s.yaml --sizes s.yaml
  spared perf.txt show k.o --perf perf.txt -o perf.txt
  for file in g.yaml s.yaml plans.txt k.o; do
    spared $file gpu k.o blur --gpu g.yaml --sizes s.yaml --candidates plans.txt --plain --quick --emit $file
  done
  for file in g.yaml t.csv k.o; do
    spared $file gpu-train t.csv --gpu g.yaml -o $file
  done
  perfmodel report dir -o dir/page.html
  perfmodel report dir -o dir/page.html
}

# shellcheck disable=SC2086 # the words are to be split
@test "-o takes what any command prints" {
  stencil | compile -x c -c - -o k.o
  for words in 'show k.o' 'show k.o --format csv' 'facts k.o' 'explain k.o blur' 'diff k.o k.o' \
    'gpu k.o blur --gpu v100 --quick --block 32x4' 'machine list'; do
    run -0 perfmodel $words -o out
    [ -z "$output" ]
    perfmodel $words | cmp - out
  done
  cp out old
  run -2 perfmodel explain k.o nothing -o out
  cmp old out
  run -2 perfmodel ${emitters[0]} both -o ./both
  grep -q __global__ both
}

@test "odd paths and names pass through the assembler, JSON, HTML, YAML and CUDA" {
  odd=$'a"b\'\n#error *\\ <!--<script>é\xff??'
  shown=${odd/$'\xff'/?}
  mkdir "$odd*"
  stencil größe 'é$' >"$odd*/$odd.c"
  perfmodel machine show native | grep -v '^name:' >"$odd.yaml"
  perfmodel machine show v100 | grep -v '^name:' >"$odd.gpu"
  compile -g -c "$odd*/$odd.c" -o "$odd.o" "$P-machine=$odd.yaml" "$P-gpu=$odd.gpu"
  rm "$odd.yaml" "$odd.gpu"
  for format in json sarif; do
    perfmodel show "$odd.o" -D n=99 --format $format | iconv -f UTF-8 -t UTF-16 | iconv -f UTF-16 -t UTF-8 >out.$format
    jq -e . out.$format >/dev/null
  done
  [ "$(jq -r '.loops[0] | .file, .machine, .function' out.json)" = "$shown*/$shown.c"$'\n'"$shown"$'\ngröße' ]
  perfmodel facts "$odd.o" | python3 -m json.tool >/dev/null
  perfmodel gpu "$odd.o" größe -D n=64 --block 32x4 --quick --format json --emit k.cu | python3 -m json.tool >/dev/null
  perfmodel show "$odd.o" --format csv >out.csv
  python3 -c 'import csv
rows = list(csv.reader(open("out.csv", errors="replace", newline="")))
assert len(rows) == 3 and len({len(row) for row in rows}) == 1, rows'
  perfmodel report "$odd.o" -o page.html
  iconv -f UTF-8 -t UTF-16 page.html >/dev/null
  run -1 grep -F '<!--<script>' page.html
  perfmodel sizes "$odd.o" -D 'größe:n=77' -o s.yaml
  [ "$(loops '.[0].trip_count' "$odd.o" --sizes s.yaml 2>&1)" = 75 ]
  # What is left of the CUDA without its comments has none of the path, outside a string.
  iconv -f UTF-8 -t UTF-16 k.cu >/dev/null
  grep -v '^ *# *include' k.cu | "$GCC" -E -P -Wcomment -Wtrigraphs -Werror -x c - >bare
  run -1 grep -E '^([^"]|"([^"\]|\\.)*")*<script>' bare
}
