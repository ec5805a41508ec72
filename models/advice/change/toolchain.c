/* The instructions that a changed loop would be made of.  Vectors are of 16 bytes, or as wide as
   GCC prefers them with AVX.  Where it may fuse multiplications with additions, its tuning can
   still keep it from that, as in the sums of a Zen 3; so on x86 it is taken to fuse only in a
   function where it has done so already.

   Limits: SVE counts as Neon. */
#include "advice/change/toolchain.h"

enum { BASE_VECTOR_BYTES = 16, WIDEST_VECTOR_BYTES = 64 };

static pm_dialect dialect_of(const pm_advice_request *request) {
  const pm_code_options *options = &request->function->options;
  bool x86 = pm_equal(request->machine->isa, "x86-64");
  bool avx =
      x86 && options->avx_bytes >= BASE_VECTOR_BYTES && options->avx_bytes <= WIDEST_VECTOR_BYTES;
  bool fused = !x86;
  PM_EACH(form, request->function->forms)
    fused |= form->kind == PM_CLASS_FMA;
  return (pm_dialect){.x86 = x86,
                      .three_operands = avx || !x86,
                      .fma = fused && options->contracts,
                      .vector_bytes = avx ? options->avx_bytes : BASE_VECTOR_BYTES};
}

pm_toolchain pm_toolchain_of(const pm_advice_request *request) {
  const pm_code_options *options = &request->function->options;
  return (pm_toolchain){options->optimises, options->vectoriser, options->overlap_checks,
                        options->reorders,  options->sets_errno, dialect_of(request)};
}
