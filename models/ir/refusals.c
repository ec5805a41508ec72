/* The phrases are those of GCC 11 to 16.  The first that is found decides. */
#include "ir/refusals.h"

#include <string.h>

static const struct {
  const char *phrase;
  pm_refusal_kind kind;
} phrases[] = {
    {"would need to be peeled", PM_REFUSED_REMAINDER},
    {"iteration count", PM_REFUSED_FEW_TRIPS},
    {"enough iterations", PM_REFUSED_FEW_TRIPS},
    {"profit", PM_REFUSED_COST},
    {"costings", PM_REFUSED_COST},
    {"more expensive", PM_REFUSED_COST},
    {"number of iterations", PM_REFUSED_COUNT},
    {"exit condition", PM_REFUSED_COUNT},
    {"epilog loop", PM_REFUSED_COUNT},
    {"control flow", PM_REFUSED_FORM},
    {"loop form", PM_REFUSED_FORM},
    {"exit", PM_REFUSED_FORM},
    {"early break", PM_REFUSED_FORM},
    {"latch block", PM_REFUSED_FORM},
    {"incoming edges", PM_REFUSED_FORM},
    {"volatile", PM_REFUSED_VOLATILE},
    {"clobbers memory", PM_REFUSED_CALL},
    {"in a call", PM_REFUSED_CALL},
    {"throw", PM_REFUSED_CALL},
    {"irregular stmt", PM_REFUSED_CALL},
    {"function is not vectorizable", PM_REFUSED_CALL},
    {"alias check", PM_REFUSED_OVERLAP},
    {"alias run-time tests", PM_REFUSED_OVERLAP},
    {"dependence cycle", PM_REFUSED_CARRIED},
    {"dependence", PM_REFUSED_DEPENDENCE},
    {"alias", PM_REFUSED_DEPENDENCE},
    {"zero step", PM_REFUSED_DEPENDENCE},
    {"unsupported use", PM_REFUSED_CARRIED},
    {"reduc", PM_REFUSED_CARRIED},
    {"phi", PM_REFUSED_CARRIED},
    {"PHI", PM_REFUSED_CARRIED},
    {"induction", PM_REFUSED_CARRIED},
    {"data ref", PM_REFUSED_ACCESS},
    {"access", PM_REFUSED_ACCESS},
    {"gather", PM_REFUSED_ACCESS},
    {"scatter", PM_REFUSED_ACCESS},
    {"strided", PM_REFUSED_ACCESS},
    {"grouped", PM_REFUSED_ACCESS},
    {"interleaving", PM_REFUSED_ACCESS},
    {"not affine", PM_REFUSED_ACCESS},
    {"stmt not supported", PM_REFUSED_OPERATION},
    {"vectype", PM_REFUSED_OPERATION},
    {"data-type", PM_REFUSED_OPERATION},
    {"unsupported SLP", PM_REFUSED_OPERATION},
};

pm_refusal_kind pm_refusal_kind_of(const char *words) {
  for (size_t i = 0; words && i < PM_COUNT_OF(phrases); i++)
    if (strstr(words, phrases[i].phrase))
      return phrases[i].kind;
  return words ? PM_REFUSED_OTHER : PM_REFUSED_NOTHING;
}
