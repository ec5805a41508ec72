// Races that the emulator must show: each cell takes the value of a neighbour, plus one.  In one
// order of the cells that gives a ramp, and in the opposite order all ones.
#include <deque>
#include <initializer_list>
#include <stdlib.h>
#include <string.h>
#include <vector>

#include "../../../../models/codegen/cuda/text/emulator.cuh"

namespace {

enum { MOST_CELLS = 32 };

// Only one axis, of the block or of the grid, is longer than 1.
__global__ void follow(int *cells, int neighbour) {
  const int at = threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z + 1;
  cells[at] = cells[at + neighbour] + 1;
}

// Returns the highest cell after the race: COUNT if all ran after their neighbours, and 1 if none.
int highest(dim3 grid, dim3 block, int count, int neighbour) {
  int cells[MOST_CELLS + 2] = {};
  start_kernel(follow, grid, block, 0, cells, neighbour);
  int most = 0;
  for (int at = 1; at <= count; at++) {
    if (!cells[at])
      return 0;
    most = cells[at] > most ? cells[at] : most;
  }
  return most;
}

dim3 along(int axis, int count) {
  return dim3(axis == 0 ? count : 1, axis == 1 ? count : 1, axis == 2 ? count : 1);
}

} // namespace

// The arguments are `threads` or `blocks`, and an axis from 0 to 2.
int main(int, char **argv) {
  auto race = [&](int count, int neighbour) {
    const dim3 line = along(atoi(argv[2]), count);
    return strcmp(argv[1], "blocks") ? highest(dim3(), line, count, neighbour)
                                     : highest(line, dim3(), count, neighbour);
  };
  if (race(2, -1) != 1 || race(2, -1) != 2)
    return puts("two do not run backwards, and then forwards");
  for (int neighbour : {-1, 1}) {
    const int most = race(MOST_CELLS, neighbour);
    if (most <= 1 || most == MOST_CELLS)
      return puts("many run in order, or one does not run");
  }
  return 0;
}
