#!/usr/bin/env bats
# The formats are as doc/ specifies them, and files of format 1 stay readable.
# The files in fixtures/format-1 are never made again; a new format gets a folder of its own.

load ../../common

FIXTURES=$ROOT/testsuite/fixtures
OLD=$FIXTURES/format-1

fresh() {
  perfmodel machine show native | sed 's/^name: .*/name: mine/' >mine.yaml
  compile -O3 -fopenmp -foffload=disable -c "$FIXTURES/loops.c" -o new.o "$P-machine=mine.yaml" "$P-gpu=v100" \
    "$P-sizes=$OLD/sizes.yaml" "$P-no-advice=core-count" "$P-start=cold"
}

# holds SMALL LARGE: every key and value of the first JSON file is in the second.
holds() {
  jq -rn --slurpfile small "$1" --slurpfile large "$2" '$small[0] as $s | $s | paths(type != "object" and type != "array") as $path
    | select(($s | getpath($path)) != ($large[0] | getpath($path))) | $path | tostring' >differences
  cat differences
  [[ ! -s differences && $(jq '[paths] | length' "$1") -gt 100 ]]
}

@test "a reader written from doc/note.md finds what the tool does" {
  fresh
  for object in new.o "$OLD/stripped.elf" "$OLD/loops.elf"; do
    "$FIXTURES/read_note.py" "$object" >theirs.json
    # Python, since jq 1.6 would round the integers.
    perfmodel facts "$object" | python3 -c 'import json, sys
def agree(theirs, ours):
    if isinstance(theirs, dict):
        return all(agree(value, ours[key]) for key, value in theirs.items())
    if isinstance(theirs, list):
        return len(theirs) == len(ours) and all(map(agree, theirs, ours))
    return theirs == ours or isinstance(theirs, str) and isinstance(ours, int) or print(theirs, ours)
theirs, ours = json.load(open("theirs.json")), json.load(sys.stdin)["functions"]
theirs["function"] = [f for f in theirs["function"] if f["facts"]["nests"] or f["facts"]["name"]]
for f in theirs["function"]:  # the tool works out those that are absent
    if not f["facts"]["options"]["gcc"]:
        del f["facts"]["options"]
assert agree([dict(f["facts"], symbol=f["symbol"], unit=theirs["unit"][0]) for f in theirs["function"]], ours)
assert theirs["machine"][0]["hash"] == theirs["unit"][0]["machine_hash"]
assert any(f["facts"]["name"] for f in theirs["function"]) and any("extents" in f for f in theirs["function"])'
    diff <(jq -c '[.function[].predictions[] | [.place.line, .cycles, [.least, .most], .bound, .confidence, .trip_count,
      .flops, .t_ol, .links[0].load_bytes, .sizes, .status, .offload[0].kernel_seconds]] | sort[]' theirs.json) \
      <(loops 'map([.line, .cycles_per_iteration, .range, .bound, .confidence, .trip_count, .flops_per_iteration,
      .ecm.t_ol, .ecm.links[0].load_bytes, .sizes, .status, .offload.kernel_seconds]) | sort[]' "$object")
  done
}

@test "that reader finds the briefs and anchors too" {
  fresh
  "$FIXTURES/read_note.py" new.o >theirs.json
  jq -e '(.anchor | length) == (.function | length) and .["brief unit"][0].id == .unit[0].id' theirs.json
  strip -g new.o
  diff <(jq -c '[.["brief function"][].predictions[] | [.place.file, .place.line, .cycles]] | sort' theirs.json) \
    <(loops 'map([.file, .line, .cycles_per_iteration]) | sort' new.o)
}

@test "fields and notes of a later version are skipped" {
  fresh
  "$FIXTURES/read_note.py" new.o --future | "$GCC" -x assembler -c - -o future.o
  diff <(perfmodel facts new.o) <(perfmodel facts future.o)
  for words in '' '-D n=300'; do
    # shellcheck disable=SC2086 # the words are to be split
    diff <(loops 'map(del(.binary))' new.o $words) <(loops 'map(del(.binary))' future.o $words)
  done
}

@test "objects of format 1 give the JSON that they gave, and can be recomputed" {
  for name in loops stripped; do
    (cd "$OLD" && perfmodel show $name.elf --format json) >now.json
    # Advice is worked out on reading, so it may improve, and with it the order.
    for file in "$OLD/$name.json" now.json; do
      jq '.loops |= (map(del(.advice)) | sort_by(.line, .depth, .inlined_into))' "$file" >"${file##*/}.sorted"
    done
    holds $name.json.sorted now.json.sorted
    [ "$(loops 'map(select(.line == 10) | .trip_count) | unique' "$OLD/$name.elf" -D n=52)" = '[50]' ]
    perfmodel gpu "$OLD/$name.elf" relax --gpu "$OLD/gpu.yaml" --quick --candidates "$OLD/gpu.json" --format json >gpu.json
    [ "$(jq -c '[.plans[].block] | sort' gpu.json)" = "$(jq -c '[.plans[].block] | sort' "$OLD/gpu.json")" ]
    jq -e --slurpfile old "$OLD/gpu.json" '($old[0] | keys) - keys == []' gpu.json
  done
}

@test "machine and sizes files of format 1 read as they did" {
  for file in cpu gpu; do
    perfmodel machine show "$OLD/$file.yaml" >now.yaml
    run -1 grep -vxFf now.yaml "$OLD/$file.yaml"
  done
  perfmodel machine show "$OLD/heir.yaml" >now.yaml
  grep -q 'clock: 3.2 GHz' now.yaml
  run -1 grep L3: now.yaml
  compile -c "$FIXTURES/loops.c" "$P-sizes=$OLD/sizes.yaml"
  [ "$(loops 'map([.line, .trip_count]) | unique' loops.o)" = '[[9,1000],[10,1000],[15,10],[23,4000],[31,500]]' ]
}

@test "doc/machines.md has every key" {
  keys=$(grep -ohP '(\b(?!CLOCK)[A-Z_]+\(([A-Z]+, )*|\.name = )"\K[^"]+' "$ROOT"/models/machine/{keys.c,machine.h,gpu.h} | sort -u)
  [ "$(wc -w <<<"$keys")" -gt 100 ]
  for key in $keys; do
    grep -qE "[\`.]${key}[\`.:]" "$ROOT/doc/machines.md" || { echo "$key" && false; }
  done
}
