#!/usr/bin/env bats
# Recorded runs as a file that people and other programs edit.
# shellcheck disable=SC2154 # bats sets stderr

load ../../common
load record

@test "comments stay with their entries, and the other sections in their places" {
  sed -i -e 's/^runs:/branches:\n  main.c:8: 1 # typed\n# above runs\n&/' -e '/n: 32/s/$/ # on a run/' \
    -e '/ relax /i\  # on a function' -e '/loop 3:/s/$/ # on a site/' \
    -e 's/^recorded:/x-mine: 1\n# between\n& # on the section/' app.yaml
  printf '%s\n' '# below' 'sizes:' '  n: 128' '...' >>app.yaml
  cp app.yaml before.yaml
  records app.yaml 8
  perfmodel sizes app -o app.yaml -D trips@main.c:12=5
  records app.yaml 4
  [[ $(grep -A1 '# on a run' app.yaml) == *'n: 32'* ]]
  [[ $(grep -A1 '# on a function' app.yaml) == *' relax '* ]]
  [[ $(grep -A1 '# on a site' app.yaml) == *'loop 3:'* ]]
  [ "$(grep -o '# .*' app.yaml | sort)" = "$(grep -o '# .*' before.yaml | sort)" ]
  [ "$(grep -o '^[a-z.-]\+' app.yaml)" = "$(grep -o '^[a-z.-]\+' before.yaml)" ]
  near "$(iterations loops.c:6 --sizes app.yaml)" '5 * 12800'
}

@test "what is typed overrides what was recorded" {
  near "$(iterations loops.c:3 --sizes app.yaml -D trips@loops.c:3=10)" '64 * 6400 * 10'
  near "$(iterations loops.c:6 --sizes app.yaml -D trips@main.c:12=7)" '7 * 6400'
  [ "$(loops '.[] | select(.line == 10).trip_count' app --loops-alone --sizes app.yaml -D cold:n=77)" = 77 ]
}

@test "edited numbers are used, and runs, functions and sites can be left out" {
  sed 's/iterations: 409600/iterations: 1024000/' one.yaml >edited.yaml
  near "$(iterations loops.c:3 --sizes edited.yaml)" 1024000
  sed '/n: 64/s/}$/, use: false}/' app.yaml >edited.yaml
  records edited.yaml 8
  near "$(iterations loops.c:6 --sizes edited.yaml)" '32 * 3200'
  sed '/loop 3:/d' one.yaml >edited.yaml
  [ "$(predicted '[.unknown[].name]' --sizes edited.yaml)" = '["trips@loops.c:3"]' ]
  sed '/ cold /,/loop 10/d' one.yaml >edited.yaml
  near "$(iterations loops.c:10 --sizes edited.yaml)" 3200
  sed '/work:/s/}$/, use: false}/' app.yaml >edited.yaml
  run -0 perfmodel program app --sizes edited.yaml
  [[ $output == *'edited.yaml: none of its runs is in use'* ]]
}

# Checks that other.yaml means what app.yaml does, also after a further run.
alike() {
  cp app.yaml same.yaml
  [ "$(predicted . --sizes other.yaml -D n=500)" = "$(predicted . --sizes same.yaml -D n=500)" ]
  records other.yaml 8
  records same.yaml 8
  [ "$(predicted .loops[].iterations --sizes other.yaml -D n=500)" = \
    "$(predicted .loops[].iterations --sizes same.yaml -D n=500)" ]
}

@test "a file may be saved on Windows" {
  sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' app.yaml >other.yaml
  alike
  iconv -t UTF-16 app.yaml >other.yaml
  alike
}

@test "a file may be written again by another program" {
  python3 -c 'import yaml' || skip 'needs PyYAML'
  local style
  for style in '' 'default_style="\""' 'default_flow_style=None, width=30, explicit_end=True'; do
    python3 -c "import sys, yaml; yaml.dump(yaml.safe_load(sys.stdin), sys.stdout, $style)" \
      <app.yaml >other.yaml
    alike
  done
}

@test "the tenth branch of a line is not written as a number" {
  sed -i '/ relax /a\    never: [7.9, 7.10]' app.yaml
  records app.yaml 8
  grep -F 'never: [7.9, "7.10"]' app.yaml
}

@test "an empty file takes a run, and one of comments alone" {
  touch empty.yaml
  printf '\n# mine' >comment.yaml
  records empty.yaml 8
  records comment.yaml 8
  near "$(iterations loops.c:6 --sizes empty.yaml)" 6400
  near "$(iterations loops.c:6 --sizes comment.yaml)" 6400
  grep -x '# mine' comment.yaml
}

@test "any name of a file, a function or a variable is read back" {
  local long name
  long=$(printf 'f%.0s' {1..1100})
  sed -i "s/\brelax\b/$long/; s/\brows\b/rówş/; s/\bm\b/from/g" main.c loops.c
  sed -i "s/^int main/double (*volatile step)(long, double *) = $long;\n&/; s/($long/(step/" main.c
  for name in ' a:1 b: #c.c' $'"it\'s" \xff\xc3\xa9\\.c'; do
    cp loops.c "./$name"
    builds main.c "./$name"
    rm -f new.yaml
    records new.yaml 16 32
    run -0 --separate-stderr predicted '[.loops[].iterations] | max' --sizes new.yaml -D n=32
    [ "$output $stderr" = '409600 ' ]
    grep -q 'size from 1:' new.yaml
    grep -q "? to $long" new.yaml
  done
}

@test "a wrong entry is an error with its line" {
  local case
  for case in 's/most:/mots:/|loop 3.mots: unknown key' 's/loop 3:/lop 3:/|lop 3: expected calls' \
    's/most: 7/most: -7/|a number from 0 up' 's/most: 7/most: [1, 2]/|each of the 3 runs' \
    's/:5 relax/ relax/|expected FILE:LINE FUNCTION STAMP' 's/{n: 32}/{false: 32}/|write "n"' \
    's/{n: 32}/{"f:n": 32}/|plain name' '/n: 32/s/}$/, use: maybe}/|true or false'; do
    sed "${case%|*}" app.yaml >wrong.yaml
    run -2 perfmodel program app --sizes wrong.yaml
    [[ $output == *"wrong.yaml:$(cmp app.yaml wrong.yaml | sed 's/.* //'): "*"${case#*|}"* ]]
  done
}

@test "absurd numbers end no command" {
  local change command
  for change in 's/\(iterations: \)\[[^]]*]/\11e30/' 's/\(entries: \)\(\[[^]]*]\|1\)/\10/' \
    '/size/s/\[.*/[-1e30, 0, 1e30]/' 's/work: [0-9]*/work: 0, ranks: 1e30, threads: 1e30/' \
    's/n: 16/n: 0/; s/n: 64/n: 1e30/' 's/calls: .*/calls: {all: 1e30, recursive: 1e30, override: 1}/'; do
    sed "$change" app.yaml >absurd.yaml
    for command in 'program app' 'show app' 'show app --loops-alone -D n=1000' 'explain app rows -D n=9'; do
      # shellcheck disable=SC2086 # several words
      run -0 timeout 60 perfmodel $command --sizes absurd.yaml
    done
    compile -c loops.c "$P-sizes=absurd.yaml"
    records absurd.yaml 8
  done
}

@test "a run that would pass the limits of a file is refused" {
  records big.yaml 8
  seq 12000 | sed 's/.*/  x.c:1 f& 1:\n    loop 2: {entries: 1, iterations: 2, most: 2, changes: 0}/' >>big.yaml
  cp big.yaml before.yaml
  run -2 perfmodel record -o big.yaml --at n=9 ./counting 9
  [[ $output == *'more than the limit of 200000 keys and values'*'big.yaml is as it was' ]]
  cmp big.yaml before.yaml
}
