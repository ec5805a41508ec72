/* What the cases share.  Each is a program that prints the nanoseconds of an iteration of its loop
   that is marked HOT.  Its first comment has these lines:

     flags: FLAG...              for the compiler
     case [FLAG...]: WORD...     a build with further flags, and what `perfmodel show` is told
     whole                       the page faults of the program count too

   {MARK} in a word stands for the file and line that end in the comment MARK. */
#ifndef REPORTED_CASE_H
#define REPORTED_CASE_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KERNEL __attribute__((noipa)) /* NOLINT: only GCC compiles these */

static inline uint64_t rnd(void) {
  static uint64_t seed = 88172645463325252u;
  seed ^= seed << 13;
  seed ^= seed >> 7;
  seed ^= seed << 17;
  return seed;
}

static inline double unit(void) {
  return (double)(rnd() >> 11) * 0x1p-53;
}

static inline double *reals(long n) {
  double *p = (double *)malloc(n * sizeof *p);
  for (long i = 0; i < n; i++)
    p[i] = 0.5 + unit();
  return p;
}

static inline double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* Prints the least time of CALL, which runs so many ITERATIONS, over trials of 2 ms or more, and
   ends the program. */
#define TIME(iterations, call)                                                                     \
  do {                                                                                             \
    double best = 1e30, total = 0;                                                                 \
    long repeats = 1;                                                                              \
    for (int trial = 0; trial < 3 || total < 0.12;) {                                              \
      double t = now();                                                                            \
      for (long repeat = 0; repeat < repeats; repeat++)                                            \
        call;                                                                                      \
      total += t = now() - t;                                                                      \
      if (t < 2e-3 && !trial)                                                                      \
        repeats *= 2;                                                                              \
      else if (trial++, t / (double)repeats < best)                                                \
        best = t / (double)repeats;                                                                \
    }                                                                                              \
    printf("%.4f\n", best * 1e9 / (double)(iterations));                                           \
    exit(0);                                                                                       \
  } while (0)

#endif
