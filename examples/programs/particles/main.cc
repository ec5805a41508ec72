// A chain of particles that attract each other.  Their number reaches the loops as the size of a
// vector, and the forces are called through a base class.
#include "particles.h"

#include <cstdio>
#include <cstdlib>

int main(int argc, char **argv) {
  if (argc != 3) {
    std::fprintf(stderr, "usage: %s COUNT STEPS\n", argv[0]);
    return 2;
  }
  long count = std::strtol(argv[1], nullptr, 10);
  long steps = std::strtol(argv[2], nullptr, 10);
  if (count < 2 || count > 10000000) {
    std::fprintf(stderr, "COUNT must be from 2 to 10000000\n");
    return 2;
  }
  System chain(count);
  chain.add(make_gravity(0.01));
  chain.add(make_springs(2));
  for (long step = 0; step < steps; step++)
    chain.step(1e-3);
  std::printf("kinetic energy %.9g\n", chain.kinetic_energy());
  return 0;
}
