/* A body with branches or calls keeps the instructions that GCC gave it, less what the change takes
   away.  With four partial results, a chain of 4 cycles takes 1.  The result errs on the slow side:
   the new loop is neither unrolled nor vectorised. */
#include "advice/change/recode.h"

#include <math.h>
#include <string.h>

double pm_cycles_with_chains(const pm_subject *subject, uint32_t count) {
  pm_variant *variant = pm_vary(subject->arena, subject->timed, subject->loop);
  variant->code.core.chain /= count;
  variant->code.core.crowding /= count;
  pm_enter_again(variant);
  return pm_variant_cycles(variant);
}

const char *pm_float_function(const pm_subject *subject, const char *name) {
  const char *twin = name ? pm_format(subject->arena, "%sf", name) : NULL;
  return twin && (pm_equal(name, "sqrt") || !isnan(pm_call_cycles(subject->machine, twin))) ? twin
                                                                                            : NULL;
}

static bool changes_precision_p(const pm_form *form) {
  return strstr(form->text, "cvtss2sd") || strstr(form->text, "cvtsd2ss") ||
         pm_starts_with(form->text, "fcvt ");
}

/* Of the other instructions, only divisions, roots and calls take less time on floats. */
static pm_form in_floats(const pm_subject *subject, pm_form form) {
  const char *twin = pm_float_function(subject, form.callee);
  form.callee = twin ? twin : form.callee;
  if (changes_precision_p(&form)) {
    form.kind = PM_CLASS_MOVE;
    form.text = !pm_x86_p(subject->machine) ? "fmov s,s"
                : form.load_bytes           ? "movss mem,xmm"
                                            : "movaps xmm,xmm";
  } else if (form.kind == PM_CLASS_DIVIDE || form.kind == PM_CLASS_SQRT) {
    char *text = pm_copy_string(subject->arena, form.text);
    for (char *at = text + 1; *at; at++)
      if (*at == 'd' && strchr("s ,", at[-1]) && strchr(" ,", at[1]))
        *at = 's';
    form.text = text;
  }
  return form;
}

double pm_cycles_in_floats(const pm_subject *subject) {
  pm_variant *variant = pm_vary(subject->arena, subject->timed, subject->loop);
  if (variant->code.main->lanes > 1 || variant->code.transforms & PM_DISTRIBUTED)
    return NAN;
  pm_form *forms = PM_NEW(subject->arena, pm_form, variant->function.forms.count);
  for (uint32_t i = 0; i < variant->function.forms.count; i++)
    forms[i] = in_floats(subject, variant->function.forms.at[i]);
  variant->function.forms.at = forms;
  pm_choose_code_again(variant);
  return pm_variant_cycles(variant);
}
