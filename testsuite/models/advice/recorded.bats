#!/usr/bin/env bats
# What recorded runs tell of branches and of repeated indices, in a loop's time and in its advice.

load ../../common

# recorded STATEMENT: records a loop at line 6 over random x, in which four neighbours share a z.
recorded() {
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || skip "needs x86-64"
  needs g++
  cat >zones.cc <<END
#include <algorithm>
#include <cstdlib>
enum { N = 1 << 14 };
double least[N], x[N], y[N]; int zone[N], corners[N];
[[gnu::noipa]] void sweep(int n) {
  for (int i = 0; i < n; i++) {
    int z = zone[i];
    double v = (corners[z] == 3 ? 3. : 4.) * x[i];
    $1
  }
}
int main() {
  for (int i = 0; i < N; i++) zone[i] = i / 4, x[i] = rand(), y[i] = rand(), corners[i] = 4;
  for (int step = 0; step < 40; step++) std::fill(least, least + N, 1e99), sweep(N);
}
END
  rm -f zones.yaml
  compile zones.cc "$P-record" -o counting
  compile zones.cc -o zones
  perfmodel record -o zones.yaml -- ./counting
}

sweep() {
  loops "map(select(.line == 6))[0] | $1" zones --machine znver3 --sizes zones.yaml
}

MISSED='[.ecm.penalties[] | select(.name == "mispredicted-branches").cycles] | add // 0'

@test "the misses of a minimum do not go to the branch that is left beside it" {
  for statement in 'least[z] = std::min(least[z], v);' 'least[z] = v < least[z] ? v : least[z];'; do
    recorded "$statement"
    [ "$(sweep "$MISSED")" = 0 ]
    [ "$(sweep '.advice | any(.id == "branch-free")')" = false ]
  done
}

@test "those of a branch that stays are kept" {
  recorded 'least[z] = std::min(least[z], v); if (x[i] > y[i]) y[i] *= 1.0001;'
  sweep "$MISSED"
  [ "$(sweep "$MISSED | . > 3")" = true ]
}

@test "a changed loop still waits for an element that it has just updated" {
  recorded 'least[z] += x[i] > y[i] ? v / y[i] : v * y[i];'
  # Three updates in four wait for a store and an addition, which take over 8 cycles on a Zen 3.
  [ "$(sweep '.cycles_per_iteration / (.advice[] | select(.id == "branch-free").speedup) > 6')" = true ]
}
