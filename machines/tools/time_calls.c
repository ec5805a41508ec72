/* Measures the `calls` group of a machine file on this host: the core cycles per call of library
   functions in a loop of independent calls, with arguments between 0.1 and 0.9.

   usage: cc -O2 -fno-builtin -D_GNU_SOURCE time_calls.c -lm && ./a.out */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ARGUMENTS = 1024, ROUNDS = 201, CLOCK_ADDS = 40000 };

static double arguments[ARGUMENTS];
static volatile double sink;
static char block[64];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC_RAW, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* A chain of register additions takes one cycle each. */
static double cycle_seconds(void) {
  long sum = 0;
  long step = 1;
  double start = now();
  for (int i = 0; i < CLOCK_ADDS / 8; i++) {
#pragma GCC unroll 8
    for (int k = 0; k < 8; k++) {
      __asm__ volatile("" : "+r"(sum), "+r"(step));
      sum += step;
    }
  }
  __asm__ volatile("" : : "r"(sum));
  return (now() - start) / CLOCK_ADDS;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(const char *name, void (*run)(void)) {
  double cycles[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    double cycle = cycle_seconds();
    double start = now();
    run();
    cycles[round] = (now() - start) / ARGUMENTS / fmin(cycle, cycle_seconds());
  }
  qsort(cycles, ROUNDS, sizeof *cycles, ascending);
  printf("    %s: %.0f cy\n", name, cycles[ROUNDS / 10]);
}

static double both(double x) {
  double sine;
  double cosine;
  sincos(x, &sine, &cosine);
  return sine + cosine;
}

static float bothf(float x) {
  float sine;
  float cosine;
  sincosf(x, &sine, &cosine);
  return sine + cosine;
}

double _Complex __muldc3(double, double, double, double); /* NOLINT: libgcc's own names */
double _Complex __divdc3(double, double, double, double); /* NOLINT */
float _Complex __mulsc3(float, float, float, float);      /* NOLINT */
float _Complex __divsc3(float, float, float, float);      /* NOLINT */

double __powidf2(double, int); /* NOLINT */
float __powisf2(float, int);   /* NOLINT */

static double whole_and_fraction(double x) {
  double whole;
  return modf(10 * x, &whole) + whole;
}

static double fraction_and_power(double x) {
  int power;
  return frexp(x, &power) + power;
}

#define COMPLEX(each, name)                                                                        \
  each(name, name(x + 0.5 * I)) each(name##f, name##f((float)x + 0.5F * I))
#define UNARY(each, name) each(name, name(x)) each(name##f, name##f((float)x))
#define BINARY(each, name) each(name, name(x, 1.7)) each(name##f, name##f((float)x, 1.7F))
/* clang-format off */
#define CALLS(each) \
  UNARY(each, sqrt) UNARY(each, cbrt) UNARY(each, exp) UNARY(each, exp2) UNARY(each, expm1) \
  UNARY(each, log) UNARY(each, log2) UNARY(each, log10) UNARY(each, log1p) UNARY(each, sin) \
  UNARY(each, cos) UNARY(each, tan) UNARY(each, asin) UNARY(each, acos) UNARY(each, atan) \
  UNARY(each, sinh) UNARY(each, cosh) UNARY(each, tanh) UNARY(each, erf) UNARY(each, erfc) \
  UNARY(each, floor) UNARY(each, ceil) UNARY(each, round) UNARY(each, trunc) \
  BINARY(each, pow) BINARY(each, atan2) BINARY(each, hypot) BINARY(each, fmod) \
  BINARY(each, fmin) BINARY(each, fmax) \
  each(sincos, both(x)) each(sincosf, bothf((float)x)) \
  UNARY(each, asinh) UNARY(each, atanh) UNARY(each, tgamma) UNARY(each, lgamma) \
  UNARY(each, rint) UNARY(each, nearbyint) UNARY(each, lrint) UNARY(each, lround) \
  UNARY(each, j0) UNARY(each, j1) BINARY(each, remainder) \
  each(acosh, acosh(1 + x)) each(ldexp, ldexp(x, 3)) \
  each(modf, whole_and_fraction(x)) each(frexp, fraction_and_power(x)) \
  COMPLEX(each, cabs) COMPLEX(each, carg) COMPLEX(each, csqrt) COMPLEX(each, cexp) \
  COMPLEX(each, clog) COMPLEX(each, csin) COMPLEX(each, ccos) \
  each(cpow, cpow(x + 0.5 * I, 1.7)) each(drand48, x + drand48()) \
  each(__powidf2, __powidf2(x, 5)) each(__powisf2, __powisf2((float)x, 5)) \
  each(rand, x + rand()) each(random, x + (double)random()) /* NOLINT: only their time matters */ \
  each(__muldc3, __muldc3(x, 1, 2, x)) each(__divdc3, __divdc3(x, 1, 2, x)) \
  each(__mulsc3, __mulsc3((float)x, 1, 2, 3)) each(__divsc3, __divsc3((float)x, 1, 2, 3)) \
  each(memset, (memset(block, 0, 32), x)) each(memcpy, (memcpy(block, arguments, 32), x)) \
  each(memmove, (memmove(block, arguments, 32), x))
/* clang-format on */

#define DEFINE(name, call)                                                                         \
  static void run_##name(void) {                                                                   \
    for (int i = 0; i < ARGUMENTS; i++) {                                                          \
      double x = arguments[i];                                                                     \
      sink = (double)(call);                                                                       \
    }                                                                                              \
  }
#define REPORT(name, call) report(#name, run_##name);

CALLS(DEFINE)

int main(void) {
  for (int i = 0; i < ARGUMENTS; i++)
    arguments[i] = 0.1 + 0.8 * i / ARGUMENTS;
  CALLS(REPORT)
  return 0;
}
