#!/usr/bin/env bats
# The check of the layers that make lint runs, on a product of five folders.

load common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  local folders=(models/low models/high/inner models/high plugin/gcc plugin/tool)
  mkdir -p testsuite "${folders[@]}"
  printf '%s\n' '# comment' "${folders[@]}" >testsuite/layers.txt
  for folder in "${folders[@]}"; do touch "$folder/a.h"; done
}

@test "the product keeps to its layers" {
  "$ROOT/testsuite/layers.py"
}

@test "a file may include its own folder, lower ones and the system's headers" {
  printf '#include %s\n' '"a.h"' '"high/inner/a.h"' '"low/a.h"' '<math.h>' >models/high/a.c
  printf '#include %s\n' '"tool/a.h"' '"high/a.h"' >plugin/tool/a.c
  "$ROOT/testsuite/layers.py" .
}

@test "an include of a higher folder is refused at its line, however it is spelt" {
  for line in '#include "high/a.h"' '#include "../high/a.h"' ' #  include <high/a.h>'; do
    printf '\n%s\n' "$line" >models/low/a.c
    run -1 "$ROOT/testsuite/layers.py" .
    [ "$output" = 'models/low/a.c:2: models/low may not include models/high/a.h' ]
  done
}

@test "a subfolder is a layer of its own, and the tool may not include the plugin" {
  echo '#include "high/a.h"' >models/high/inner/a.h
  echo '#include "gcc/a.h"' >plugin/tool/a.h
  run -1 "$ROOT/testsuite/layers.py" .
  [[ ${lines[0]} == models/high/inner/a.h:1:* && ${lines[1]} == plugin/tool/a.h:1:* ]]
}

@test "a folder must be listed, and have at most 20 sources" {
  touch models/low/{1..20}.c
  "$ROOT/testsuite/layers.py" .
  mkdir models/new
  touch models/low/21.c models/new/a.c
  run -1 "$ROOT/testsuite/layers.py" .
  [[ ${lines[0]} == 'models/low: 21 sources'* && ${lines[1]} == 'models/new: '*'does not list'* ]]
}
