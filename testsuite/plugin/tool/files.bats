#!/usr/bin/env bats
# Machine files, sizes files and tables as people save them, with mistakes, and past the limits.
# shellcheck disable=SC2154 # bats sets stderr

load ../../common

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  cat >k.c <<'END'
void scale(int first, int n, int m, int flag, double *restrict a, const double *b) {
  for (int j = 0; j < m; j++)
    for (int i = first; i < n; i++)
      a[j * n + i] = flag ? b[j * n + i] / 3 : 0;
}
END
  compile -c k.c
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/k.[co] .
}

# same_when_saved FILE COMMAND...: the command prints the same however an editor saved the file.
same_when_saved() {
  local clean=$1.clean
  cp "$1" "$clean"
  "${@:2}" >expected
  for form in crlf cr bom little big unended; do
    case $form in
    crlf) sed 's/$/\r/' "$clean" ;;
    cr) tr '\n' '\r' <"$clean" ;;
    bom) printf '\xef\xbb\xbf' && cat "$clean" ;;
    little) printf '\xff\xfe' && sed 's/$/\r/' "$clean" | iconv -f UTF-8 -t UTF-16LE ;;
    big) printf '\xfe\xff' && iconv -f UTF-8 -t UTF-16BE "$clean" ;;
    unended) head -c -1 "$clean" ;;
    esac >"$1"
    "${@:2}" | diff expected -
  done
}

# refused TEXT MESSAGE COMMAND...: the command refuses the file f.yaml with that text.
refused() {
  printf '%b\n' "$1" >f.yaml
  run -2 perfmodel "${@:3}"
  [[ $output == *"$2"* ]] || { echo "$output" && false; }
}

@test "a file reads the same with any line ends and byte-order mark" {
  printf 'format: 1 # café\ninherits: haswell\nprocessor:\n  clock: 2.7 GHz\n' >cpu.yaml
  same_when_saved cpu.yaml perfmodel machine show cpu.yaml
  grep -q 'clock: 2.7 GHz' expected
  printf 'format: 1\ninherits: a100\nL2:\n  size: 20 MiB\n' >gpu.yaml
  same_when_saved gpu.yaml perfmodel machine show gpu.yaml
  grep -q 'size: 20 MiB' expected
  printf 'format: 1\nsizes:\n  n: 321\n  m: 2 * n\n' >s.yaml
  same_when_saved s.yaml loops '[.[].trip_count]' k.o --sizes s.yaml -D first=0
  [ "$(cat expected)" = '[642,321]' ]
  compile -c k.c "$P-sizes=s.yaml" "$P-size=first=0" "$P-machine=cpu.yaml" -o given.o
  loops '[.[].trip_count]' given.o | diff expected -
}

@test "so do candidates, rankings and tables of timings" {
  set -- perfmodel gpu k.o scale --gpu v100 -D n=256 -D m=256 --plain --quick --format json
  printf '32x8\n# a comment\n64X2 registers=40\n' >plans.txt
  same_when_saved plans.txt "$@" --candidates plans.txt
  [ "$(jq -c '[.plans[].block[0]] | sort' expected)" = '[32,64]' ]
  printf '\n[{"block": [32, 8]},\n {"block": [64, 2], "registers": 40}]\n' >plans.json
  "$@" --candidates plans.json | diff expected -
  same_when_saved plans.json "$@" --candidates plans.json
  printf 'format: 1\nweights:\n  size: -0.3\n' >ranking.yaml
  same_when_saved ranking.yaml "$@" --candidates plans.txt --ranking ranking.yaml
  refused '32x8\n32x8 cell=2' "f.yaml:2: unknown key 'cell'; did you mean 'cells'?" "${@:2}" --candidates f.yaml
  refused '1,024' "f.yaml:1: expected X, XxY" "${@:2}" --candidates f.yaml
  refused '32x8 64x4' 'f.yaml:1: block is given twice' "${@:2}" --candidates f.yaml
  refused '[{"block": 32,\n"block": 64}]' 'f.yaml:2: not valid JSON: duplicate' "${@:2}" --candidates f.yaml
  refused '{"block": 32}\n{"block": 64}\n{"block" 8}' 'f.yaml:3: not valid JSON' "${@:2}" --candidates f.yaml
  refused '[{"block": 32},\n' 'not valid JSON' "${@:2}" --candidates f.yaml
  refused "$(printf '[%.0s' {1..5000})" 'f.yaml:1: not valid JSON: it is nested too deeply' "${@:2}" --candidates f.yaml
  refused '[7]' 'plan 1: expected an object' "${@:2}" --candidates f.yaml
  refused '[{"block": 32, "dept": 2}]' "did you mean 'depth'?" "${@:2}" --candidates f.yaml
  refused 'format: 1\nweights: {widht: 1}' "f.yaml:2: weights.widht: unknown key; did you mean 'width'?" \
    "${@:2}" --ranking f.yaml

  echo kernel,binary,loop,sizes,block,seconds >t.csv
  for kernel in a b c; do
    printf '%s,k.o,scale,n=256 m=256,%s\n' $kernel 32x8,0.002 $kernel 128x1,0.0015 >>t.csv
  done
  set -- perfmodel gpu-train t.csv --gpu v100 --format json
  same_when_saved t.csv "$@"
  sed 's/,/;/g; s/0\./0,/; s/$/;;/; 1s/block/Block/; 1s/;;$/;remarks;/; 2i;;;;;;;' t.csv.clean >t.csv
  "$@" | diff expected -
  sed 's/[^,]*/" & "/g; s/,/\t/g; 1s/$/\tremarks/; 2,$s/$/\t"a ""b"",\tc"/' t.csv.clean >t.csv
  "$@" | diff expected -
  for row in 'k.o,"scale,32,1' 'k.o,scale,32,"1' 'k.o,sc"ale,32,1'; do
    refused "binary,loop,block,seconds\n$row" 'f.yaml:2: a quote is not closed' gpu-train f.yaml
  done
  refused 'binary,loop,blok,seconds' "f.yaml:1: unknown column 'blok'; did you mean 'block'?" gpu-train f.yaml
  refused 'binary,loop,block,seconds\nk.o,scale,32,0,5' 'f.yaml:2: expected 4 fields, found 5' gpu-train f.yaml
}

@test "anchors, merge keys, quotes and other units give the same machine" {
  printf 'format: 1\nname: m\ninherits: haswell\nprocessor: {clock: 2.7 GHz}
core: {eliminates_moves: false}\ncaches:\n  L1: {size: 64 KiB, ways: 4}\n  L2: {size: 1 MiB, ways: 4}\n' >plain.yaml
  cat >other.yaml <<'END'
%YAML 1.1
---
x-cache: &cache {size: "65536", ways: &ways '4'}
format: "1"
name: m
inherits: haswell # comment
processor: {clock: " 2700MHz "}
core: {eliminates_moves: No}
caches:
  L1: *cache
  L2: {size: 1024KiB, <<: [*cache, {ways: 2}]}
memory:
  # latency: 70 ns
---
END
  diff <(perfmodel machine show plain.yaml) <(perfmodel machine show other.yaml)
  diff <(perfmodel machine show a100) <(perfmodel machine show a100 | perfmodel machine show /dev/stdin)
  printf 'format: 1\nsizes: {n: &n "32 KiB", m: *n, first: 0, flag: true}\n' >s.yaml
  diff <(loops . k.o --sizes s.yaml) <(loops . k.o -D n=32768 -D m=32768 -D first=0 -D flag=1)
}

@test "the edges that scale with a cache of any size can be read again" {
  for size in 16777216 900000000; do
    printf 'format: 1\ninherits: znver2\ncaches: {L2: {size: %s MiB}}\n' $size >m.yaml
    perfmodel machine show m.yaml >stored.yaml
    perfmodel machine show stored.yaml | diff stored.yaml -
  done
}

@test "a mistake in a machine file is located, for a CPU and for a GPU" {
  for parent in haswell v100; do
    wrong() { refused "format: 1\ninherits: $parent\n$1" "f.yaml:$2" machine check f.yaml; }
    wrong 'procesor: {}' "3: procesor: unknown key; did you mean 'processor'?"
    wrong 'processor:\n  clock: 2 GHz\n  clock: 3 GHz' '5: clock: given twice; first on line 4'
    wrong 'processor:\n  clock: 2,7 GHz' "4: processor.clock: expected a positive frequency"
    [[ $output == *'with a decimal point'* ]]
    wrong 'processor: {clock: 2,7 GHz}' "3: found '2,7 GHz'; write numbers with a decimal point"
    for figure in '0 GHz' '-2 GHz' .inf .nan 'inf GHz' '1e999 GHz' '2.700 MHz' ''; do
      wrong "processor:\n  clock: $figure" '4: processor.clock: expected'
    done
    wrong 'processor: {clock: "2 GHz\\0 3"}' '3: a value holds a NUL'
    wrong 'processor: !include other.yaml' "3: the tag '!include' is not supported"
    wrong 'processor: &a {clock: *a}' "3: the alias '*a' is within its own anchor"
    wrong 'processor:\n\tclock: 2 GHz' '4: not valid YAML'
    [[ $output == *'not tabs' ]]
    wrong 'name:\xc2\xa0m\ndescription: d' ''
    [[ $output == *'no-break spaces'* ]]
    wrong '# caf\xe9' '3: '
    wrong '---\nname: second' '4: expected one YAML document only'
  done
  refused 'format: 1\ninherits: haswell\ncaches: {L1: {size: 32.768}}' 'could separate thousands' machine check f.yaml
  refused 'format: 1\ninherits: haswell\nprocessor: {cores: 1000000000000}' 'f.yaml:3: processor.cores: ' machine check f.yaml
  refused 'fromat: 1' "f.yaml:1: fromat: unknown key; did you mean 'format'?" machine check f.yaml
  refused 'format: 2\nnew: 1' 'f.yaml:1: format: version 2 is newer' machine check f.yaml
  refused 'format: 1\ninherits: haswel' "f.yaml:2: inherits: unknown machine 'haswel'; did you mean 'haswell'?" \
    machine check f.yaml
  refused '' "did you mean 'a100'" machine show A100
  printf 'format: 1\ninherits: ./f.yaml\n' >g.yaml
  refused 'format: 1\ninherits: g.yaml' '.yaml:2: inherits: ' machine check f.yaml
  [[ $output == *'inherits from itself'* ]]
}

@test "a mistake in a sizes file is located" {
  wrong() { refused "format: 1\nsizes:\n  m: 5\n$1" "f.yaml:4: $2" show k.o --sizes f.yaml; }
  for figure in .inf .nan inf NaN 1e999 4.000 010 4,000 2.5 'k + 1' 'm / 0' n; do
    wrong "  n: $figure" 'sizes.n: '
  done
  wrong "  n: [{value: 1, wieght: 2}]" "sizes.n.wieght: unknown key; did you mean 'weight'?"
  wrong "locality: {a: 1,5 MiB}" "found '1,5 MiB'"
  refused 'format: 2\nsizes: {}' 'f.yaml:1: format: version 2 is newer' show k.o --sizes f.yaml
  for figure in 0 -5 '[8, 0]'; do
    wrong "  n: $figure" 'sizes.n: expected a positive size'
    run -1 compile -c k.c "$P-sizes=f.yaml" -o other.o
    [[ $output == *'f.yaml:4: sizes.n: '*'k.c:3 no iterations'* ]]
  done
  printf 'format: 1\nsizes: {n: 10, m: (0), first: -5, flag: 0}\n' >f.yaml
  perfmodel sizes k.o --sizes f.yaml -o again.yaml
  run -0 perfmodel show k.o --sizes again.yaml
}

@test "a missing space after a colon or a comma is not misread" {
  wrong() { refused "format: 1\n$1" "$2" show k.o --sizes f.yaml; }
  for text in 'sizes: {n:1500, m:50}' 'sizes: {m: 5, n:2*m}' 'sizes: {n=1500}' 'sizes:\n  n:1500' \
    'sizes:\n  m: 5\n  n:1500\n' 'branches: {k.c:4:0.5}' 'locality: {b:random}'; do
    wrong "$text" 'a colon and a space after'
  done
  for text in 'n: [1,500, 2,500]' 'n: [900, 1,500]' 'trips@k.c:3: [1,5, 2,5]'; do
    wrong "sizes:\n  $text" 'could be one number or two'
    [[ $output == *'f.yaml:3: '* ]]
  done
  printf 'format: 1\nsizes: {n: [1,500], trips@k.c:2: 1.500}\nlocality: {b: 4}\n' >f.yaml
  run -0 --separate-stderr perfmodel show k.o --sizes f.yaml
  [[ $stderr == *"'1,500' could be one number"*"the point in '1.500'"*'4 is read as bytes'* ]]
  printf 'format: 1\nsizes: {n: [256,128,64], m: [64,32, 16], flag, scale:first: }\n' >f.yaml
  run -0 --separate-stderr perfmodel show k.o --sizes f.yaml
  [ -z "$stderr" ]
  run -2 perfmodel show k.o -D n=5,m=6
}

@test "a figure in the wrong unit is refused if it has none, and else doubted" {
  wrong() { refused "format: 1\ninherits: $1\n$2" 'give the unit' machine check f.yaml; }
  wrong znver3 'caches:\n  L3: {size: 32768}'
  [[ $output == *'f.yaml:4: caches.L3.size: 32768 bytes is less than the size of L2'* ]]
  wrong znver3 'caches: {L3: {usable: 24576}}'
  wrong znver3 'tlb: {page: 2048}'
  wrong a100 'L2: {size: 40960}'
  wrong a100 'memory: {size: 81920}'
  doubted() {
    printf 'format: 1\ninherits: %s\n%s\n' "$@" >f.yaml
    run -0 --separate-stderr perfmodel machine check f.yaml
    [[ ${#stderr_lines[@]} = 1 && $stderr == *'warning: f.yaml:3: '*'is the unit right?' ]]
  }
  doubted znver3 'caches: {L3: {size: 32 KiB}}'
  doubted znver3 'caches: {L2: {size: 512 MiB}}'
  doubted znver3 'memory: {saturated: 38.000 MB/s}'
  doubted znver3 'memory: {latency: 80 us}'
  doubted znver3 'model: {tolerance: 0.15 %}'
  doubted a100 'memory: {load: 1.555 GB/s}'
  for name in $(perfmodel machine list | cut -d' ' -f1); do
    [ -z "$(perfmodel machine check "$name" 2>&1 >/dev/null)" ]
  done
}

@test "a sizes file may name the sizes of loops that were not chosen" {
  echo 'void fill(int rows, double *a) { for (int i = 0; i < rows; i++) a[i] = i; }' >>k.c
  compile -c k.c
  printf 'format: 1\nsizes:\n  n: 100\n  rows: 50\n  frist: 1\n' >s.yaml
  run -0 --separate-stderr perfmodel explain k.o scale --sizes s.yaml
  [[ ${#stderr_lines[@]} = 1 && $stderr == *"no loop has a size called 'frist'"* ]]
  run -0 --separate-stderr perfmodel explain k.o scale -D rows=50
  [[ $stderr == *"no chosen loop has a size called 'rows'"* ]]
}

@test "a size that no loop has is reported, wherever it was given" {
  printf 'format: 1\nsizes:\n  edge: 4\n  n: 2 * edge\n  frist: 1\n  e: 1\n' >s.yaml
  run -0 --separate-stderr perfmodel show k.o --sizes s.yaml
  [[ ${stderr_lines[0]} == *"s.yaml:5: sizes.frist: no loop has a size called 'frist'; did you mean 'first'?" ]]
  [[ ${#stderr_lines[@]} = 2 && ${stderr_lines[1]} == *"called 'e'"* ]]
  run -0 --separate-stderr perfmodel explain k.o scale -D scal:n=5
  [[ $stderr == *"called 'scal:n'"* ]]
  compile -c k.c "$P-size=n=5" "$P-size=frist=1"
  run -0 --separate-stderr perfmodel show k.o
  [[ $stderr == *"called 'frist', as given to the compiler; did you mean 'first'?" ]]
  run -1 compile -c k.c "$P-machnie=haswell"
  [[ $output == *"unknown argument; did you mean 'machine'?"* ]]
}

@test "a file past a limit is refused within 256 MB" {
  python3 - <<'END'
def write(name, text):
    open(name + ".big", "w").write("format: 1\n" + text + "\n")
write("size", "#" * (5 << 20))
write("lists", "sizes: " + "[" * 4000000)
write("blocks", "sizes:\n" + "- " * 2000000)
write("values", "sizes: [" + "{}," * 1300000 + "]")
write("laughs", "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(99)))
write("merges", "a0: &a0 {x: 1}\n" + "".join(f"a{i + 1}: &a{i + 1} {{<<: [*a{i}, *a{i}]}}\n" for i in range(99)))
write("text", "a: &a " + "x" * 2000000 + "\nb: [" + "*a," * 50000 + "]")
write("anchors", "sizes: [" + "".join(f"&a{i} 1," for i in range(300000)) + "]")
open("tags.big", "w").write("".join(f"%TAG !a{i}! b\n" for i in range(200000)) + "---\nformat: 1\n")
open("entries", "w").write("format: 1\nsizes:\n" + "".join(f"  n{i}: m\n" for i in range(90000)))
open("plans", "w").write("32\n" * 1300000)
open("objects", "w").write("[" + "{}," * 1300000 + "{}]")
END
  capped() {
    run -2 bash -c 'ulimit -v 262144 -t 10 && exec perfmodel "$@"' - "$@"
    [[ $output == *'the limit of'* ]] || { echo "$*: $output" && false; }
  }
  for file in *.big /dev/zero; do
    capped machine check "$file"
    capped show k.o --sizes "$file"
  done
  capped show k.o --sizes entries
  capped gpu k.o scale --gpu v100 --candidates plans
  capped gpu k.o scale --gpu v100 --candidates objects
  capped gpu-train <(tail -n 1 lists.big)
}
