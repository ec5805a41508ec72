#!/usr/bin/env bats
# Builds that are spread over machines, with daemons on loopback.

load ../../../common

# The daemons give up root, and must reach the test's folder.
setup() {
  needs ip
  unshare --net true 2>/dev/null || skip "needs root, for a network namespace"
  work=$(mktemp -d)
  chmod 755 "$work"
  cd "$work" || return
  cp "$ROOT"/examples/build-systems/*.* .
  make_here install PREFIX="$PWD/prefix"
  FLAGS=(-O2 -w "-fplugin=$PWD/prefix/lib/perfmodel/perfmodel.so" "$P-machine=$PWD/machine.yaml"
    "$P-sizes=$PWD/sizes.yaml")
}

teardown() {
  [ -z "${work-}" ] || rm -rf "$work"
}

in_cluster() {
  timeout 90 "$BATS_TEST_DIRNAME/cluster.sh" "$@" 3>&-
}

same_notes() {
  perfmodel show "$1" >/dev/null
  cmp <(readelf -x .note.perfmodel -x .debug.perfmodel "$1") <(readelf -x .note.perfmodel -x .debug.perfmodel "$2")
}

@test "icecc compiles elsewhere, and gives the same notes" {
  needs iceccd
  cp "$KERNELS" kernels.c
  cat >vectors.cc <<'EOF'
#include <vector>
#define LENGTH 1000
void scale(std::vector<double> &v) {
#pragma perfmodel size(v.size = LENGTH)
  for (double &x : v)
    x *= 3;
}
EOF
  sources=(smooth.c kernels.c vectors.cc)
  builds=(prefix/lib/perfmodel/*/perfmodel.so)
  export ICECC_EXTRAFILES=$PWD/${builds[0]}:$PWD/machine.yaml:$PWD/sizes.yaml
  printf '%s\n' "${sources[@]}" >list
  run in_cluster icecc xargs -a list -I{} icecc "$GCC" "${FLAGS[@]}" -c {} -o {}.remote.o
  if ((status == 124)) && grep -q 'No suitable host' cluster/scheduler.log; then
    skip "icecc's scheduler gives no jobs to a host as busy as this"
  fi
  ((status == 0))
  [ "$(grep -c 'Have to use host 127.0.0.1:10246' cluster/icecc.log)" = ${#sources[@]} ]
  run -1 grep -iE 'locally|local build' cluster/icecc.log
  for source in "${sources[@]}"; do
    "$GCC" "${FLAGS[@]}" -c "$source" -o local.o
    same_notes local.o "$source.remote.o"
  done
}

@test "distcc's server refuses plugins, so the client compiles, and gives the same notes" {
  needs distccd
  DISTCC_FALLBACK=0 in_cluster distcc distcc "$GCC" -O2 -c smooth.c -o plain.o
  run -0 in_cluster distcc distcc "$GCC" "${FLAGS[@]}" -c smooth.c -o distcc.o
  [[ $output == *"running locally instead"* ]]
  grep -q -e '-fplugin.*not supported' cluster/server.log
  "$GCC" "${FLAGS[@]}" -c smooth.c
  same_notes smooth.o distcc.o
}
