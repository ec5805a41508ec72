/* The probes for x86-64.  A class is measured on the typical form of the instruction tables. */
#include "tool/calibrate/probes.h"

#ifdef __x86_64__

/* clang-format off */
#define CLOBBERS "cc", "memory", "rax", "rcx", "rdx", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", \
  "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
  "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"
#define TIMES(count, text) ".rept " #count "\n" text "\n.endr\n"
#define EACH(values, text) ".irp r," values "\n" text "\n.endr\n"
#define VECTORS "0,1,2,3,4,5,6,7,8,9,10,11"
#define CHAIN(text) TIMES(96, text)
#define SPREAD(text) TIMES(8, EACH(VECTORS, text))
#define SPREAD_INTEGERS(text) TIMES(16, EACH("8,9,10,11,12,13", text))
#define LINES(text) TIMES(24, EACH("256,384,512,640", text))

#define PROBE_WITH(name, before, body, after) \
  static void name(void *data, uint64_t calls) { \
    __asm__ volatile(EACH(VECTORS ",14,15", "movapd (%1), %%xmm\\r") "mov $7, %%ecx\n" before \
                     "\n.p2align 6\n1:\n" body "\nsub $1, %0\njne 1b\n" after \
                     : "+r"(calls) : "r"(data) : CLOBBERS); \
  }
#define PROBE(name, body) PROBE_WITH(name, "", body, "")
#define WIDE_PROBE(name, body) PROBE_WITH(name, "", body, "vzeroupper")
#define VECTOR_CLASS(name, mnemonic) \
  PROBE(name##_latency, CHAIN(mnemonic " %%xmm15, %%xmm0")) \
  PROBE(name##_interval, SPREAD(mnemonic " %%xmm15, %%xmm\\r"))

PROBE(integer_latency, CHAIN("add %%rcx, %%r8"))
PROBE(integer_interval, SPREAD_INTEGERS("add %%rcx, %%r\\r"))
PROBE(product_latency, CHAIN("imul %%rcx, %%r8"))
PROBE(product_interval, SPREAD_INTEGERS("imul %%rcx, %%r\\r"))
PROBE_WITH(quotient_latency, "mov $0, %%eax",
           CHAIN("or $0x123456, %%eax\nxor %%edx, %%edx\nidivl %%ecx"), "")
PROBE(quotient_interval, CHAIN("mov $0x123456, %%eax\nxor %%edx, %%edx\nidivl %%ecx"))
/* A product of two 30-bit numbers, modulo a third. */
#define WIDE_OPERANDS "mov $1000000007, %%ecx\nmov $0x0765432187654321, %%r8\nmov $0, %%eax"
PROBE_WITH(wide_latency, WIDE_OPERANDS, CHAIN("or %%r8, %%rax\nxor %%edx, %%edx\ndivq %%rcx"), "")
PROBE_WITH(wide_interval, WIDE_OPERANDS, CHAIN("mov %%r8, %%rax\nxor %%edx, %%edx\ndivq %%rcx"), "")
#define X87_PROBE(name, body) PROBE_WITH(name, TIMES(7, "fldl (%1)"), body, TIMES(7, "fstp %%st"))
X87_PROBE(x87_add, CHAIN("fadd %%st(1), %%st"))
X87_PROBE(x87_multiply, CHAIN("fmul %%st(1), %%st"))
X87_PROBE(x87_divide_latency, CHAIN("fdiv %%st(1), %%st"))
X87_PROBE(x87_divide_interval, TIMES(16, EACH("1,2,3,4,5,6", "fdivr %%st, %%st(\\r)")))
VECTOR_CLASS(add, "addpd")
VECTOR_CLASS(multiply, "mulpd")
VECTOR_CLASS(fma, "vfmadd231pd %%xmm14,")
VECTOR_CLASS(divide, "divpd")
VECTOR_CLASS(shuffle, "unpcklpd")
VECTOR_CLASS(vector, "paddd")
PROBE(sqrt_latency, CHAIN("sqrtpd %%xmm0, %%xmm0\nmulpd %%xmm15, %%xmm0"))
PROBE(sqrt_interval, SPREAD("sqrtpd %%xmm15, %%xmm\\r"))
PROBE_WITH(convert_latency, "xorps %%xmm0, %%xmm0", CHAIN("cvtps2pd %%xmm0, %%xmm0"), "")
PROBE_WITH(convert_interval, "xorps %%xmm15, %%xmm15", SPREAD("cvtps2pd %%xmm15, %%xmm\\r"), "")

PROBE(issue, TIMES(8, "add %%rcx, %%r8\nadd %%rcx, %%r9\npaddd %%xmm15, %%xmm0\nmov 256(%1), %%rax\n"
                      "add %%rcx, %%r10\nadd %%rcx, %%r11\npaddd %%xmm15, %%xmm1\nmov 328(%1), %%rdx\n"
                      "add %%rcx, %%r12\nadd %%rcx, %%r13\npaddd %%xmm15, %%xmm2\nmov 400(%1), %%rax"))
PROBE(load, LINES("movups \\r+\\r/8%%64(%1), %%xmm0"))
PROBE(integer_load, LINES("mov \\r+\\r/8%%64(%1), %%rax"))
PROBE(products_and_sums, TIMES(48, "mulsd %%xmm15, %%xmm0\naddsd %%xmm15, %%xmm0"))
PROBE(string, CHAIN("lea 256(%1), %%rdi\nmov $12, %%ecx\nrep stosq"))
PROBE(renamed_forwarding, CHAIN("mov %%r8, 256(%1)\nmov 256(%1), %%r8"))
PROBE(page_store, CHAIN("movups %%xmm0, 4088(%1)"))
PROBE(line_store, LINES("movsd %%xmm0, \\r+\\r/8%%64(%1)"))
PROBE(move, TIMES(48, "movaps %%xmm0, %%xmm1\nmovaps %%xmm1, %%xmm0"))
PROBE(forwarding, CHAIN("movsd %%xmm0, 256(%1)\nmovsd 256(%1), %%xmm0"))
PROBE(integer_forwarding, CHAIN("add %%ecx, 256(%1,%%rcx,4)"))
PROBE(failed_forwarding, CHAIN("movsd %%xmm0, 256(%1)\nmovups 256(%1), %%xmm0"))
PROBE(window, "movapd %%xmm15, %%xmm0\n" TIMES(192, "mulpd %%xmm15, %%xmm0\n" TIMES(7, "nop")))
PROBE(queue, "movapd %%xmm15, %%xmm0\n" TIMES(384, "mulpd %%xmm15, %%xmm0"))
#define INNER_LOOP(body) "mov 16(%1), %%rax\n2:\n" body "sub $1, %%rax\njne 2b"
PROBE(empty_loop, INNER_LOOP(""))
PROBE(straddling_loop, TIMES(58, "nop") INNER_LOOP(TIMES(2, "nop")))
PROBE(loop_of_5, INNER_LOOP(TIMES(4, "nop")))
PROBE(loop_of_7, INNER_LOOP(TIMES(6, "nop")))
PROBE(loop_of_9, INNER_LOOP(TIMES(8, "nop")))
PROBE(nop_loop, INNER_LOOP(TIMES(11, "nop")))
PROBE(branches, "mov 24(%1), %%rdx\n" INNER_LOOP("cmpb $0, -1(%%rdx,%%rax)\nje 3f\nnop\n3:\n"))

#define IN_TURN(text) TIMES(12, EACH("0,1,2,3,4,5,6,7", text))
#define ACCESSES(width, probe, move, vector) \
  probe(load_##width, IN_TURN(move " 256+" #width "*\\r(%1), " vector)) \
  probe(store_##width, IN_TURN(move " " vector ", 256+" #width "*\\r(%1)")) \
  probe(split_load_##width, IN_TURN(move " 264+" #width "*\\r(%1), " vector)) \
  probe(split_store_##width, IN_TURN(move " " vector ", 264+" #width "*\\r(%1)")) \
  static pm_probe *const accesses_##width[] = {load_##width, store_##width, split_load_##width, \
                                               split_store_##width};
ACCESSES(16, PROBE, "movups", "%%xmm0")
ACCESSES(32, WIDE_PROBE, "vmovups", "%%ymm0")
ACCESSES(64, WIDE_PROBE, "vmovups", "%%zmm0")
PROBE(arithmetic_16, TIMES(8, EACH("0,1,2,3,4,5", "addpd %%xmm15, %%xmm\\r")
                              EACH("6,7,8,9,10,11", "mulpd %%xmm15, %%xmm\\r")))
WIDE_PROBE(arithmetic_32, TIMES(8, EACH("0,1,2,3,4,5", "vaddpd %%ymm15, %%ymm14, %%ymm\\r")
                                   EACH("6,7,8,9,10,11", "vmulpd %%ymm15, %%ymm14, %%ymm\\r")))
WIDE_PROBE(fma_32, SPREAD("vfmadd231pd %%ymm15, %%ymm14, %%ymm\\r"))
WIDE_PROBE(fma_64, SPREAD("vfmadd231pd %%zmm15, %%zmm14, %%zmm\\r"))

#define READ(width, array) READ_##width("\\r(%[" #array "],%[at])") "\n"
#define WRITE(width, array) WRITE_##width("\\r(%[" #array "],%[at])") "\n"
#define READ_8(address) "movsd " address ", %%xmm0"
#define READ_16(address) "movaps " address ", %%xmm0"
#define READ_32(address) "vmovaps " address ", %%ymm0"
#define WRITE_8(address) "movsd %%xmm0, " address
#define WRITE_16(address) "movaps %%xmm0, " address
#define WRITE_32(address) "vmovaps %%ymm0, " address
#define OFFSETS_8 "0,8,16,24,32,40,48,56,64,72,80,88,96,104,112,120"
#define OFFSETS_16 "0,16,32,48,64,80,96,112"
#define OFFSETS_32 "0,32,64,96"
#define FINISH_8 ""
#define FINISH_16 ""
#define FINISH_32 "vzeroupper"
#define ARRAYS [a] "r"(arrays[0]), [b] "r"(arrays[1]), [c] "r"(arrays[2]), [d] "r"(arrays[3])

#define SWEEP(prefix, reads, writes, updates, width, body) \
  static void prefix##_##reads##writes##updates##_##width(char *const *arrays, uint64_t bytes) { \
    uint64_t at = 0; \
    __asm__ volatile("movd %k[end], %%xmm0\n.p2align 6\n1:\n" EACH(OFFSETS_##width, body) \
                     "sub $-128, %[at]\ncmp %[end], %[at]\njb 1b\n" FINISH_##width \
                     : [at] "+&r"(at) : ARRAYS, [end] "r"(bytes) : "cc", "memory", "xmm0"); \
  }
#define ROW(prefix, reads, writes, updates, width, body) \
  {prefix##_##reads##writes##updates##_##width, reads, writes, updates, width},
#define SSE_SWEEP(...) SWEEP(sse, __VA_ARGS__)
#define AVX_SWEEP(...) SWEEP(avx, __VA_ARGS__)
#define SSE_ROW(...) ROW(sse, __VA_ARGS__)
#define AVX_ROW(...) ROW(avx, __VA_ARGS__)
PM_STREAM_MIXES(SSE_SWEEP, 16)
PM_STREAM_MIXES(AVX_SWEEP, 32)
static const pm_stream_probe sse_streams[] = {PM_STREAM_MIXES(SSE_ROW, 16)};
static const pm_stream_probe avx_streams[] = {PM_STREAM_MIXES(AVX_ROW, 32)};

void pm_probe_busy_sweep(char *const arrays[PM_PROBE_STREAMS], uint64_t bytes, uint64_t rounds) {
  uint64_t at = 0;
  __asm__ volatile("xorps %%xmm1, %%xmm1\n.p2align 6\n1:\n" EACH("0", READ(16, a) READ(16, b) WRITE(16, c))
                   "mov %[rounds], %%rax\n2:\nmulsd %%xmm1, %%xmm1\n" TIMES(3, "nop") "sub $1, %%rax\njne 2b\n"
                   "add $64, %[at]\ncmp %[end], %[at]\njb 1b"
                   : [at] "+&r"(at) : ARRAYS, [end] "r"(bytes), [rounds] "r"(rounds)
                   : "cc", "memory", "xmm0", "xmm1", "rax");
}

void pm_probe_walk(const char *start, uint64_t stride, uint64_t count) {
  __asm__ volatile(".p2align 6\n1:\nmovsd (%0), %%xmm0\nadd %2, %0\nsub $1, %1\njne 1b"
                   : "+&r"(start), "+&r"(count) : "r"(stride) : "cc", "memory", "xmm0");
}

void pm_probe_updating_walk(char *start, uint64_t stride, uint64_t count) {
  __asm__ volatile(".p2align 6\n1:\nmovsd (%0), %%xmm0\nmovsd %%xmm0, (%0)\nadd %2, %0\nsub $1, %1\njne 1b"
                   : "+&r"(start), "+&r"(count) : "r"(stride) : "cc", "memory", "xmm0");
}

void *pm_probe_chase(void *start, uint64_t count) {
  __asm__ volatile("1:\nmov (%0), %0\nsub $1, %1\njne 1b"
                   : "+&r"(start), "+&r"(count) : : "cc", "memory");
  return start;
}
/* clang-format on */

static const pm_class_probe classes[] = {
    PM_CLASS_PROBE(WIDE_DIVIDE, wide, INTEGER),
    {PM_CLASS_X87_ADD, x87_add, NULL, PM_CLASS_COUNT},
    {PM_CLASS_X87_MULTIPLY, x87_multiply, NULL, PM_CLASS_COUNT},
    PM_CLASS_PROBE(X87_DIVIDE, x87_divide, COUNT),
    PM_CLASS_PROBES};

static void set_widest(pm_probes *probes, uint32_t bytes, pm_probe *const *accesses,
                       pm_probe *arithmetic, bool fused) {
  for (int kind = PM_PROBE_WIDEST_LOAD; kind <= PM_PROBE_SPLIT_STORE; kind++)
    probes->core[kind] = accesses[kind - PM_PROBE_WIDEST_LOAD];
  probes->core[PM_PROBE_WIDEST_ARITHMETIC] = arithmetic;
  probes->widest_bytes = bytes;
  probes->widest_flops = (fused ? 2.0 : 1.0) * bytes / sizeof(double);
}

pm_probes pm_host_probes(void) {
  bool avx = __builtin_cpu_supports("avx");
  bool fused = __builtin_cpu_supports("fma");
  pm_probes probes = {.classes = classes,
                      .class_count = PM_COUNT_OF(classes) - !fused,
                      .core = {PM_COMMON_PROBES, [PM_PROBE_STRING] = string},
                      .streams = avx ? avx_streams : sse_streams,
                      .stream_count = PM_COUNT_OF(sse_streams)};
  if (__builtin_cpu_supports("avx512f"))
    set_widest(&probes, 64, accesses_64, fma_64, true);
  else if (avx)
    set_widest(&probes, 32, accesses_32, fused ? fma_32 : arithmetic_32, fused);
  else
    set_widest(&probes, 16, accesses_16, arithmetic_16, false);
  return probes;
}

#endif
