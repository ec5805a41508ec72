/* A body with branches or calls keeps the instructions that GCC gave it, less what the change takes
   away.  With four partial results, a chain of 4 cycles takes 1.  The result errs on the slow side:
   the new loop is neither unrolled nor vectorised. */
#include "advice/change/recode.h"

#include "ir/calls.h"

#include <math.h>
#include <string.h>

pm_variant *pm_with_chains(const pm_subject *subject, uint32_t count) {
  pm_variant *variant = pm_unchanged(subject);
  variant->code.core.chain /= count;
  variant->code.core.crowding /= count;
  pm_enter_again(variant);
  return variant;
}

static pm_form *edit_forms(pm_variant *variant) {
  pm_function *function = &variant->function;
  function->forms.capacity = function->forms.count;
  return function->forms.at =
             PM_DUPLICATE(variant->arena, function->forms.at, function->forms.count);
}

void pm_inline_extremes(pm_variant *variant) {
  edit_forms(variant);
  PM_EACH(form, variant->function.forms)
    if (pm_library_traits(form->callee) & (PM_CALL_MIN | PM_CALL_MAX))
      *form = (pm_form){.text = "maxsd xmm,xmm", .kind = PM_CLASS_ADD};
  pm_choose_code_again(variant);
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

pm_variant *pm_in_floats(const pm_subject *subject) {
  pm_variant *variant = pm_unchanged(subject);
  if (variant->code.main->lanes > 1 || variant->code.transforms & PM_DISTRIBUTED)
    return NULL;
  edit_forms(variant);
  PM_EACH(form, variant->function.forms)
    *form = in_floats(subject, *form);
  pm_choose_code_again(variant);
  return variant;
}
