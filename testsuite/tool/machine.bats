#!/usr/bin/env bats
# perfmodel machine, and machine files in the compiler.

load common

@test "every listed machine prints as a file that loads" {
  for name in $(perfmodel machine list | cut -d' ' -f1); do
    perfmodel machine show "$name" >copy.yaml
    diff copy.yaml <(perfmodel machine show copy.yaml)
  done
  perfmodel machine list | grep -q '^sandybridge '
}

@test "a file inherits from one beside it" {
  mkdir folder
  printf 'format: 1\ninherits: znver3\nprocessor: {clock: 3 GHz}\n' >folder/base.yaml
  printf 'format: 1\ninherits: base.yaml\nprocessor: {cores: 4}\n' >folder/top.yaml
  run -0 perfmodel machine show folder/top.yaml
  [[ $output == *"clock: 3 GHz"*"cores: 4"*"cores_per_domain: 4"* ]]
}

@test "a bad file stops the tool and the compiler, with its place" {
  printf 'format: 1\ninherits: haswell\ncaches:\n  L1:\n    size: big\n' >bad.yaml
  run -2 perfmodel machine check bad.yaml
  [[ $output == *"bad.yaml:5: caches.L1.size: expected a positive size"* ]]
  run -1 compile -c "$KERNELS" "$P-machine=bad.yaml"
  [[ $output == *"bad.yaml:5: caches.L1.size: expected a positive size"* ]]
  [ ! -e kerncraft.o ]
}

@test "the plugin lists its arguments and machines" {
  run -0 compile -c "$KERNELS" "$P-help"
  [[ $output == *"traffic=refined|lc"*haswell* ]]
}
