/* Times the routines of libm, its vector variants, and a few others that loops call.  Ordinary
   arguments lie between 0.1 and 0.9.  Larger ones count only where the results are ordinary
   numbers, since no program spends its time on errors. */
#include "tool/calibrate/calibration.h"

#include <complex.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { ARGUMENTS = 512 };
static const double scales[PM_ARGUMENT_SCALES] = {1, 30, 1e9};

typedef struct sweep {
  double arguments[ARGUMENTS], results[ARGUMENTS];
  bool chained;
  void (*variant)(void);
} sweep;

double _Complex __muldc3(double, double, double, double); /* NOLINT: libgcc's own names */
double _Complex __divdc3(double, double, double, double); /* NOLINT */
float _Complex __mulsc3(float, float, float, float);      /* NOLINT */
float _Complex __divsc3(float, float, float, float);      /* NOLINT */
double __powidf2(double, int);                            /* NOLINT */
float __powisf2(float, int);                              /* NOLINT */

/* Each has a name, and a call of it as `f` with the argument `x`. */
/* clang-format off */
#define UNARY(each, name) each(name, f(x)) each(name##f, f((float)x))
#define BINARY(each, name) each(name, f(x, 1.7)) each(name##f, f((float)x, 1.7F))
#define COMPLEX(each, name) each(name, f(x + 0.5 * I)) each(name##f, f((float)x + 0.5F * I))
#define ROUTINES(each) \
  UNARY(each, sqrt) UNARY(each, cbrt) UNARY(each, exp) UNARY(each, exp2) UNARY(each, expm1) \
  UNARY(each, log) UNARY(each, log2) UNARY(each, log10) UNARY(each, log1p) UNARY(each, sin) \
  UNARY(each, cos) UNARY(each, tan) UNARY(each, asin) UNARY(each, acos) UNARY(each, atan) \
  UNARY(each, sinh) UNARY(each, cosh) UNARY(each, tanh) UNARY(each, erf) UNARY(each, erfc) \
  UNARY(each, floor) UNARY(each, ceil) UNARY(each, round) UNARY(each, trunc) UNARY(each, asinh) \
  UNARY(each, atanh) UNARY(each, tgamma) UNARY(each, lgamma) UNARY(each, rint) \
  UNARY(each, nearbyint) UNARY(each, lrint) UNARY(each, lround) UNARY(each, j0) UNARY(each, j1) \
  BINARY(each, pow) BINARY(each, atan2) BINARY(each, hypot) BINARY(each, fmod) BINARY(each, fmin) \
  BINARY(each, fmax) BINARY(each, remainder) \
  COMPLEX(each, cabs) COMPLEX(each, carg) COMPLEX(each, csqrt) COMPLEX(each, cexp) \
  COMPLEX(each, clog) COMPLEX(each, csin) COMPLEX(each, ccos) each(cpow, f(x + 0.5 * I, 1.7)) \
  each(sincos, (f(x, &out.reals[0], &out.reals[1]), out.reals[0])) \
  each(sincosf, (f((float)x, &out.floats[0], &out.floats[1]), out.floats[0])) \
  each(acosh, f(1 + x)) each(ldexp, f(x, 3)) each(modf, f(10 * x, out.reals)) \
  each(frexp, f(x, &out.power)) each(__powidf2, f(x, 5)) each(__powisf2, f((float)x, 5)) \
  each(drand48, x + f()) each(rand, x + f()) each(random, x + (double)f()) \
  each(__muldc3, f(x, 1, 2, x)) each(__divdc3, f(x, 1, 2, x)) \
  each(__mulsc3, f((float)x, 1, 2, 3)) each(__divsc3, f((float)x, 1, 2, 3)) \
  each(memset, (f(&out, 0, sizeof out), x)) each(memcpy, (f(&out, s, sizeof out), x)) \
  each(memmove, (f(&out, s, sizeof out), x))

static union { double reals[4]; float floats[2]; int power; } out;

/* The pointer hides the routine from the compiler, which would do some itself. */
#define DEFINE(name, call) \
  static void run_##name(void *context, uint64_t calls) { \
    sweep *s = context; \
    __typeof__(name) *volatile hidden = (name), *f = hidden; \
    volatile double *results = s->results; \
    double x = 0; \
    (void)f; \
    for (; calls && !s->chained; calls--) \
      for (int i = 0; i < ARGUMENTS; i++) \
        x = s->arguments[i], results[i] = (double)(call); \
    for (; calls; calls--) \
      for (int i = 0; i < ARGUMENTS; i++) \
        x = s->arguments[i] + 0 * x, results[i] = x = (double)(call); \
  }
ROUTINES(DEFINE)
static void nothing(void) {}
DEFINE(nothing, x)

/* A sweep of a vector variant has as many calls as any other.  Each takes two vectors. */
#define VARIANT(name, type, bytes, attributes) \
  attributes static void name(void *context, uint64_t calls) { \
    typedef type vector __attribute__((vector_size(bytes))); \
    vector (*f)(vector, vector) = (vector(*)(vector, vector))((sweep *)context)->variant; \
    volatile vector x = (vector){0} + (type)0.7, result; \
    for (calls *= ARGUMENTS; calls; calls--) \
      result = f(x, x); \
    (void)result; \
  }
VARIANT(run_2_doubles, double, 16, )
VARIANT(run_4_floats, float, 16, )
#ifdef __x86_64__
VARIANT(run_4_doubles, double, 32, __attribute__((target("avx2"))))
VARIANT(run_8_floats, float, 32, __attribute__((target("avx2"))))
VARIANT(run_8_doubles, double, 64, __attribute__((target("avx512f"))))
VARIANT(run_16_floats, float, 64, __attribute__((target("avx512f"))))
#endif
/* clang-format on */

static sweep *new_sweep(pm_arena *arena, double scale) {
  sweep *s = PM_NEW(arena, sweep, 1);
  for (int i = 0; i < ARGUMENTS; i++)
    s->arguments[i] = scale * (0.1 + 0.8 * i / ARGUMENTS);
  return s;
}

static void ask_sweep(pm_calibration *calibration, double *cycles, pm_probe *run, sweep *s) {
  pm_ask(calibration, cycles, PM_IN_LIBRARY, (pm_trial){.run = run, .context = s}, ARGUMENTS);
}

static void ask_routine(pm_calibration *calibration, pm_call_timings *t, pm_probe *run) {
  for (int scale = 0; scale < PM_ARGUMENT_SCALES; scale++) {
    sweep *s = new_sweep(calibration->arena, scales[scale]);
    run(s, 1);
    if (!scale || isnormal(s->results[ARGUMENTS - 1]))
      ask_sweep(calibration, &t->independent[scale], run, s);
  }
  sweep *s = new_sweep(calibration->arena, 1);
  s->chained = true;
  ask_sweep(calibration, &t->chained, run, s);
}

static pm_call_timings *add_call(pm_calibration *calibration, const char *name) {
  pm_call_timings *t = PM_NEW(calibration->arena, pm_call_timings, 1);
  t->name = name;
  return *PM_PUSH(calibration->arena, calibration->timings.maths.calls) = t;
}

/* Asks for the variants of the vector ABI whose names have this PREFIX and SUFFIX. */
static void ask_variants(pm_calibration *calibration, void *library, const char *prefix,
                         const char *suffix, pm_probe *run) {
  static const char *const names[] = {"v_exp", "v_log", "v_sin", "v_cos", "vv_pow"};
  for (size_t i = 0; i < PM_COUNT_OF(names); i++) {
    const char *name = pm_format(calibration->arena, "%s%s%s", prefix, names[i], suffix);
    sweep *s = new_sweep(calibration->arena, 1);
    if ((*(void **)&s->variant = dlsym(library, name)))
      ask_sweep(calibration, add_call(calibration, name)->independent, run, s);
  }
}

static void ask_vectors(pm_calibration *calibration, void *library) {
#ifdef __x86_64__
  ask_variants(calibration, library, "_ZGVbN2", "", run_2_doubles);
  ask_variants(calibration, library, "_ZGVbN4", "f", run_4_floats);
  if (__builtin_cpu_supports("avx2")) {
    ask_variants(calibration, library, "_ZGVdN4", "", run_4_doubles);
    ask_variants(calibration, library, "_ZGVdN8", "f", run_8_floats);
  }
  if (__builtin_cpu_supports("avx512f")) {
    ask_variants(calibration, library, "_ZGVeN8", "", run_8_doubles);
    ask_variants(calibration, library, "_ZGVeN16", "f", run_16_floats);
  }
#else
  ask_variants(calibration, library, "_ZGVnN2", "", run_2_doubles);
  ask_variants(calibration, library, "_ZGVnN4", "f", run_4_floats);
#endif
}

void pm_ask_maths(pm_calibration *calibration) {
#define ASK(name, call) ask_routine(calibration, add_call(calibration, #name), run_##name);
  ROUTINES(ASK)
  ask_routine(calibration, &calibration->timings.maths.empty, run_nothing);
  void *library = dlopen("libmvec.so.1", RTLD_NOW);
  if (library)
    ask_vectors(calibration, library);
}
