/* Tells from a form which extensions it needs.  A form shows neither a mask nor the number of a
   register, so "vaddpd ymm,ymm,ymm" counts as AVX even where the instruction uses %ymm20. */
#include "machine/extensions.h"

#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

enum { PATTERN_BYTES = 48 };

const char *const pm_extension_names[PM_EXTENSIONS] = {
    "f16c", "fma", "avx2", "bmi", "avx512", "avx512vbmi", "avx512fp16", "sve", "sve2"};

/* Shell patterns for forms, separated by '|'. */
typedef struct rule {
  uint32_t extensions;
  const char *forms, *except;
} rule;

static const rule rules[] = {
    {1U << PM_F16C, "vcvtph2ps *|vcvtps2ph *", ""},
    {1U << PM_FMA, "vfmadd*", ""},
    {1U << PM_AVX2,
     "vp*ymm*|v*gather*|v*i128 *|vpbroadcast*|vbroadcasts[sd] xmm,*|vps[lr][la]v*|vpmaskmov*|"
     "vpblendd *|vmovntdqa *ymm|vmpsadbw *ymm",
     "vpermil*|vperm2f128 *|vptest *"},
    {1U << PM_BMI,
     "andn *|bextr *|bls[ir] *|blsmsk *|bzhi *|s[ah][lr]x *|rorx *|mulx *|pdep *|pext *|lzcnt*|"
     "movbe*",
     ""},
    {1U << PM_AVX512,
     "*zmm*|*[ ,]k|*[ ,]k,*|vmovdq[au][0-9]*|v*[0-9]x[0-9] *|v*scatter*|v*gather* mem,*|"
     "vperm[it]2*|vpermw *|vpternlog*|valign*|vpro[lr]*|vrndscale*|v*blendm*|vpand[dq] *|"
     "vpandn[dq] *|vpor[dq] *|vpxor[dq] *|vpmullq *|vpabsq *|vpm[ai][xn][su]q *|vpsraq *|"
     "vpsravq *|vps[lr][la]vw *|vpmov[qdw][dwb] *|vcvt*qq*|vcvt*udq*|vcvt*usi*|vpbroadcast? r*|"
     "v*compress*|v*expand*|vpconflict*|vplzcnt*|v*14[ps][sd] *|vrange*|vscalef*|vgetexp*|"
     "vgetmant*",
     ""},
    {1U << PM_AVX512 | 1U << PM_AVX512_VBMI,
     "vpermb *|vperm[it]2b *|vpmultishift*|vpopcnt*|vpsh[lr]d*|vpcompress[bw] *|vpexpand[bw] *",
     ""},
    {1U << PM_AVX512 | 1U << PM_AVX512_FP16, "v*[ps]h *|vcvt*[ps]h2*|vmovw *",
     "vcvtph2ps *|vcvtps2ph *"},
    {1U << PM_SVE,
     "*[ ,][zp]|*[ ,][zp][.,]*|inc[bhwd] *|dec[bhwd] *|cnt[bhwd] *|[su]qinc[bhwd] *|"
     "[su]qdec[bhwd] *|add[vp]l *|rdvl *",
     ""},
    {1U << PM_SVE | 1U << PM_SVE2,
     "bsl* z*|nbsl z*|eor3 z*|bcax z*|xar z*|[su]sra z*|[su]rsra z*|[su]hadd z*|[su]rhadd z*|"
     "[su]aba z*|[su]???[lw][bt] z*|*shrn[bt] z*|*xtn[bt] z*|addp z*|faddp z*|s[lr]i z*|"
     "mul z.?,z.?,z.?|[su]mulh z.?,z.?,z.?|histcnt *|match *|nmatch *|whilerw *|whilewr *|"
     "whileg[et] *|whileh[is] *|[su]m[ai][xn]p z*|[su]qadd z.?,p,*|[su]qsub z.?,p,*",
     ""}};

static bool matches_p(const char *patterns, const char *form) {
  while (*patterns) {
    size_t length = strcspn(patterns, "|");
    if ((*patterns == *form || *patterns == '*' || *patterns == '[') && length < PATTERN_BYTES) {
      char pattern[PATTERN_BYTES] = "";
      if (fnmatch(memcpy(pattern, patterns, length), form, 0) == 0)
        return true;
    }
    patterns += length + (patterns[length] == '|');
  }
  return false;
}

bool pm_form_needs_p(const char *form, uint32_t extensions) {
  for (const rule *r = rules; r < rules + PM_COUNT_OF(rules); r++)
    if (r->extensions & extensions && matches_p(r->forms, form) && !matches_p(r->except, form))
      return true;
  return false;
}
