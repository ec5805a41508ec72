/* The probes for aarch64, in Neon.  A class is measured on the typical form of the instruction
   tables. */
#include "tool/calibrate/probes.h"

#ifdef __aarch64__

/* clang-format off */
#define CLOBBERS "cc", "memory", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16", \
  "x17", "v0", "v1", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", \
  "v25", "v26", "v27", "v28", "v29", "v30", "v31"
#define TIMES(count, text) ".rept " #count "\n" text "\n.endr\n"
#define EACH(values, text) ".irp r," values "\n" text "\n.endr\n"
#define VECTORS "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#define CHAIN(text) TIMES(96, text)
#define SPREAD(text) TIMES(6, EACH(VECTORS, text))
#define SPREAD_INTEGERS(text) TIMES(12, EACH("8,9,10,11,12,13,14,15", text))
#define LINES(text) TIMES(24, EACH("0,64,128,192", text))
#define V "v\\r\\().2d"

/* x7 holds 7, and x17 the address of the data's bytes. */
#define PROBE_WITH(name, before, body) \
  static void name(void *data, uint64_t calls) { \
    __asm__ volatile(EACH(VECTORS ",0,14,15", "ldr q\\r, [%1]") "mov x7, 7\nadd x17, %1, 256\n" \
                     before "\n.p2align 6\n1:\n" body "\nsubs %0, %0, 1\nb.ne 1b" \
                     : "+r"(calls) : "r"(data) : CLOBBERS); \
  }
#define PROBE(name, body) PROBE_WITH(name, "", body)
#define VECTOR_CLASS(name, mnemonic) \
  PROBE(name##_latency, CHAIN(mnemonic " v0.2d, v0.2d, v15.2d")) \
  PROBE(name##_interval, SPREAD(mnemonic " " V ", v14.2d, v15.2d"))

PROBE(integer_latency, CHAIN("add x8, x8, x7"))
PROBE(integer_interval, SPREAD_INTEGERS("add x\\r, x\\r, x7"))
PROBE(product_latency, CHAIN("mul x8, x8, x7"))
PROBE(product_interval, SPREAD_INTEGERS("mul x\\r, x\\r, x7"))
PROBE_WITH(quotient_latency, "mov w8, 0", CHAIN("orr w8, w8, 0x1fff00\nsdiv w8, w8, w7"))
PROBE_WITH(quotient_interval, "mov w16, 0x1fff00", SPREAD_INTEGERS("sdiv w\\r, w16, w7"))
VECTOR_CLASS(add, "fadd")
VECTOR_CLASS(multiply, "fmul")
VECTOR_CLASS(divide, "fdiv")
VECTOR_CLASS(shuffle, "zip1")
VECTOR_CLASS(vector, "add")
/* Through a factor, since the accumulator has a shorter path.  Zeros keep the chain finite. */
PROBE_WITH(fma_latency, "movi v0.2d, 0", CHAIN("fmla v0.2d, v0.2d, v15.2d"))
PROBE(fma_interval, SPREAD("fmla " V ", v14.2d, v15.2d"))
PROBE(sqrt_latency, CHAIN("fsqrt v0.2d, v0.2d\nfmul v0.2d, v0.2d, v15.2d"))
PROBE(sqrt_interval, SPREAD("fsqrt " V ", v15.2d"))
PROBE_WITH(convert_latency, "movi v0.2d, 0", CHAIN("fcvtl v0.2d, v0.2s"))
PROBE_WITH(convert_interval, "movi v15.2d, 0", SPREAD("fcvtl " V ", v15.2s"))

PROBE(issue, TIMES(6, "add x8, x8, x7\nadd x9, x9, x7\nadd v16.2d, v14.2d, v15.2d\nldr x16, [x17]\n"
                      "add x10, x10, x7\nadd x11, x11, x7\nadd v17.2d, v14.2d, v15.2d\nldr x16, [x17, 72]\n"
                      "add x12, x12, x7\nadd x13, x13, x7\nadd v18.2d, v14.2d, v15.2d\nldr x16, [x17, 144]\n"
                      "add x14, x14, x7\nadd x15, x15, x7\nadd v19.2d, v14.2d, v15.2d\nldr x16, [x17, 216]"))
PROBE(load, LINES("ldr q0, [x17, \\r+\\r/4]"))
PROBE(integer_load, LINES("ldr x16, [x17, \\r+\\r/4]"))
PROBE(products_and_sums, TIMES(48, "fmul d0, d0, d15\nfadd d0, d0, d15"))
PROBE(renamed_forwarding, CHAIN("str x8, [x17]\nldr x8, [x17]"))
PROBE_WITH(page_store, "add x16, %1, 4088", CHAIN("str q0, [x16]"))
PROBE(line_store, LINES("str d0, [x17, \\r+\\r/4]"))
PROBE(move, TIMES(48, "mov v1.16b, v0.16b\nmov v0.16b, v1.16b"))
PROBE(forwarding, CHAIN("str d0, [x17]\nldr d0, [x17]"))
PROBE(integer_forwarding, CHAIN("ldr w8, [x17, x7, lsl 2]\nadd w8, w8, w7\nstr w8, [x17, x7, lsl 2]"))
PROBE(failed_forwarding, CHAIN("str d0, [x17]\nldr q0, [x17]"))
PROBE(window, "mov v0.16b, v15.16b\n"
              TIMES(192, "fmul v0.2d, v0.2d, v15.2d\n" TIMES(7, "nop")))
PROBE(queue, "mov v0.16b, v15.16b\n" TIMES(384, "fmul v0.2d, v0.2d, v15.2d"))
#define INNER_LOOP(body) "ldr x8, [%1, 16]\n2:\n" body "subs x8, x8, 1\nb.ne 2b"
PROBE(empty_loop, INNER_LOOP(""))
PROBE(straddling_loop, TIMES(13, "nop") INNER_LOOP(TIMES(2, "nop")))
PROBE(loop_of_5, INNER_LOOP(TIMES(4, "nop")))
PROBE(loop_of_7, INNER_LOOP(TIMES(6, "nop")))
PROBE(loop_of_9, INNER_LOOP(TIMES(8, "nop")))
PROBE(nop_loop, INNER_LOOP(TIMES(11, "nop")))
PROBE(branches, "ldr x9, [%1, 24]\n" INNER_LOOP("ldrb w10, [x9], 1\ncbz w10, 3f\nnop\n3:\n"))

#define IN_TURN(text) TIMES(12, EACH("0,1,2,3,4,5,6,7", text))
PROBE(widest_load, IN_TURN("ldr q0, [x17, 16*\\r]"))
PROBE(widest_store, IN_TURN("str q0, [x17, 16*\\r]"))
PROBE(split_load, IN_TURN("ldur q0, [x17, 8+16*\\r]"))
PROBE(split_store, IN_TURN("stur q0, [x17, 8+16*\\r]"))

#define READ(width, array) "ldr " REGISTER_##width ", [%[" #array "], \\r]\n"
#define WRITE(width, array) "str " REGISTER_##width ", [%[" #array "], \\r]\n"
#define REGISTER_8 "d0"
#define REGISTER_16 "q0"
#define OFFSETS_8 "0,8,16,24,32,40,48,56,64,72,80,88,96,104,112,120"
#define OFFSETS_16 "0,16,32,48,64,80,96,112"
#define POINTERS char *a = arrays[0], *b = arrays[1], *c = arrays[2], *d = arrays[3]
#define ADVANCE(step) "add %[a], %[a], " #step "\nadd %[b], %[b], " #step "\nadd %[c], %[c], " \
  #step "\nadd %[d], %[d], " #step "\nsubs %[left], %[left], " #step "\nb.hi 1b"
#define ARRAYS [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d), [left] "+&r"(bytes)

#define SWEEP(reads, writes, updates, width, body) \
  static void sweep_##reads##writes##updates##_##width(char *const *arrays, uint64_t bytes) { \
    POINTERS; \
    __asm__ volatile("fmov d0, %[left]\n.p2align 6\n1:\n" EACH(OFFSETS_##width, body) ADVANCE(128) \
                     : ARRAYS : : "cc", "memory", "v0"); \
  }
#define ROW(reads, writes, updates, width, body) \
  {sweep_##reads##writes##updates##_##width, reads, writes, updates, width},
PM_STREAM_MIXES(SWEEP, 16)
static const pm_stream_probe streams[] = {PM_STREAM_MIXES(ROW, 16)};

void pm_probe_busy_sweep(char *const arrays[PM_PROBE_STREAMS], uint64_t bytes, uint64_t rounds) {
  POINTERS;
  __asm__ volatile("movi d1, 0\n.p2align 6\n1:\n" EACH("0", READ(16, a) READ(16, b) WRITE(16, c))
                   "mov x8, %[rounds]\n2:\nfmul d1, d1, d1\n" TIMES(3, "nop")
                   "subs x8, x8, 1\nb.ne 2b\n" ADVANCE(64)
                   : ARRAYS : [rounds] "r"(rounds) : "cc", "memory", "v0", "v1", "x8");
}

void pm_probe_walk(const char *start, uint64_t stride, uint64_t count) {
  __asm__ volatile(".p2align 6\n1:\nldr d0, [%0]\nadd %0, %0, %2\nsubs %1, %1, 1\nb.ne 1b"
                   : "+&r"(start), "+&r"(count) : "r"(stride) : "cc", "memory", "v0");
}

void pm_probe_updating_walk(char *start, uint64_t stride, uint64_t count) {
  __asm__ volatile(".p2align 6\n1:\nldr d0, [%0]\nstr d0, [%0]\nadd %0, %0, %2\nsubs %1, %1, 1\nb.ne 1b"
                   : "+&r"(start), "+&r"(count) : "r"(stride) : "cc", "memory", "v0");
}

void *pm_probe_chase(void *start, uint64_t count) {
  __asm__ volatile("1:\nldr %0, [%0]\nsubs %1, %1, 1\nb.ne 1b"
                   : "+&r"(start), "+&r"(count) : : "cc", "memory");
  return start;
}
/* clang-format on */

static const pm_class_probe classes[] = {PM_CLASS_PROBES};

pm_probes pm_host_probes(void) {
  return (pm_probes){
      .classes = classes,
      .class_count = PM_COUNT_OF(classes),
      .core = {PM_COMMON_PROBES, [PM_PROBE_WIDEST_LOAD] = widest_load,
               [PM_PROBE_WIDEST_STORE] = widest_store, [PM_PROBE_SPLIT_LOAD] = split_load,
               [PM_PROBE_SPLIT_STORE] = split_store, [PM_PROBE_WIDEST_ARITHMETIC] = fma_interval},
      .widest_bytes = 16,
      .widest_flops = 4,
      .streams = streams,
      .stream_count = PM_COUNT_OF(streams)};
}

#endif
