// A loop that perfmodel has rebuilt from the facts in a binary, with data of its own.
// Compile it with the flags that `perfmodel measure` prints, and -lm.
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define APART __attribute__((noipa)) static
#define NEAR_ONE (1 + 0x1p-20)
#define AT_BYTE(type, base, offset) (*(type *)((char *)(base) + (offset)))
#define KEEP(value) { volatile __typeof__(value) perfmodel_kept = (value); }
#define lesser_of(a, b) __extension__({ __auto_type _a = (a); __auto_type _b = (b); _b < _a ? _b : _a; })
#define greater_of(a, b) __extension__({ __auto_type _a = (a); __auto_type _b = (b); _a < _b ? _b : _a; })
#define least_of(a, b) lesser_of((long long)(a), (long long)(b))
#define greatest_of(a, b) greater_of((long long)(a), (long long)(b))
#define bits_as(type, value) ((union { __typeof__(value) from; type to; }){(value)}.to)
#define next_probe(done, few, trips) ((done) + 1 < (few) || (done) + 1 >= (trips) ? (done) + 1 : (trips) - 1)

// The survey gets addresses that lead nowhere, and notes how far it goes from each.
enum { PERFMODEL_MIXED = -1, PERFMODEL_DOUBLE = -2, PERFMODEL_FLOAT = -3 }; // or an integer's size
#define KIND_OF(place) _Generic((place), double: PERFMODEL_DOUBLE, double _Complex: PERFMODEL_DOUBLE, \
    float: PERFMODEL_FLOAT, float _Complex: PERFMODEL_FLOAT, default: (int)sizeof(place))
#define READS_BYTES(group, base, start, bytes) perfmodel_note(base, start, bytes, 0)
#define READS(group, base, place) perfmodel_note(base, &(place), sizeof(place), KIND_OF(place))
#define WRITES_BYTES READS_BYTES
#define WRITES READS
#define READS_POINTER READS
#define ROW(place) ((__typeof__(place))perfmodel_row(&(place)))
static void perfmodel_note(const void *base, const void *start, size_t bytes, int kind);
static void *perfmodel_row(const void *slot);
static long long *perfmodel_counts;
