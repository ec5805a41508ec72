/* Spells instructions as the machines' tables have them: an addition of doubles is "addsd xmm,xmm",
   "vaddpd ymm,ymm,ymm" or "fadd v.2d,v.2d,v.2d". */
#include "advice/change/forms.h"

enum { XMM_BYTES = 16, YMM_BYTES = 32 };

static const char *register_name(pm_operands on) {
  uint32_t width = on.dialect->vector_bytes;
  if (on.dialect->x86)
    return !on.packed || width <= XMM_BYTES ? "xmm" : width <= YMM_BYTES ? "ymm" : "zmm";
  bool doubles = on.bytes == sizeof(double);
  return on.packed ? (doubles ? "v.2d" : "v.4s") : doubles ? "d" : "s";
}

static uint32_t moved_bytes(pm_operands on) {
  return on.packed ? on.dialect->vector_bytes : on.bytes;
}

pm_form pm_arithmetic_form(pm_arena *arena, pm_operands on, pm_class kind, const char *name,
                           uint32_t sources, bool from_memory) {
  const pm_dialect *dialect = on.dialect;
  pm_text text = {.arena = arena};
  uint32_t operands = dialect->three_operands && sources > 1 ? 3 : 2;
  if (dialect->x86) {
    const char *parts[] = {dialect->three_operands ? "v" : "", name, on.packed ? "p" : "s",
                           on.bytes == sizeof(double) ? "d " : "s "};
    for (size_t i = 0; i < PM_COUNT_OF(parts); i++)
      pm_text_add(&text, parts[i]);
    operands += dialect->three_operands && sources == 1 && !on.packed;
  } else {
    bool fma = kind == PM_CLASS_FMA;
    pm_text_format(&text, "f%s ", !fma ? name : on.packed ? "mla" : "madd");
    operands += fma && !on.packed;
  }
  for (uint32_t i = 0; i < operands; i++) {
    pm_text_add(&text, i ? "," : "");
    pm_text_add(&text, !i && from_memory ? "mem" : register_name(on));
  }
  return (pm_form){
      .text = text.bytes, .kind = kind, .load_bytes = from_memory ? moved_bytes(on) : 0};
}

pm_form pm_move_form(pm_arena *arena, pm_operands on, bool general, bool store) {
  const pm_dialect *dialect = on.dialect;
  const char *reg = general                      ? (dialect->x86 ? "r64" : "x")
                    : on.packed && !dialect->x86 ? "q"
                                                 : register_name(on);
  const char *name = !dialect->x86 ? (store ? "str" : "ldr")
                     : general     ? "movq"
                     : on.packed   ? (dialect->three_operands ? "vmovups" : "movups")
                                   : (dialect->three_operands ? "vmovsd" : "movsd");
  bool memory_first = dialect->x86 && !store;
  return (pm_form){.text = pm_format(arena, "%s %s,%s", name, memory_first ? "mem" : reg,
                                     memory_first ? reg : "mem"),
                   .kind = PM_CLASS_MOVE,
                   .load_bytes = store ? 0 : moved_bytes(on),
                   .store_bytes = store ? moved_bytes(on) : 0};
}

pm_form pm_masked_form(pm_arena *arena, pm_operands on, bool store) {
  pm_form form = pm_move_form(arena, on, false, store);
  const char *reg = register_name(on);
  if (on.dialect->x86 && on.dialect->level < PM_MASKING_LEVEL)
    form.text = pm_format(arena, "vmaskmovp%c %s,%s,%s", on.bytes == sizeof(double) ? 'd' : 's',
                          store ? reg : "mem", reg, store ? "mem" : reg);
  return form;
}

/* The letter is that of the x86-64 vector ABI: SSE, AVX, AVX2 or AVX-512. */
pm_form pm_call_form(pm_arena *arena, pm_operands on, const char *name, uint32_t arguments) {
  uint32_t width = on.dialect->vector_bytes;
  int letter = width <= XMM_BYTES                  ? 'b'
               : width > YMM_BYTES                 ? 'e'
               : on.dialect->level < PM_AVX2_LEVEL ? 'c'
                                                   : 'd';
  return (pm_form){.text = on.dialect->x86 ? "call" : "bl",
                   .kind = PM_CLASS_CALL,
                   .callee = on.packed
                                 ? pm_format(arena, "_ZGV%cN%u%s_%s", letter, width / on.bytes,
                                             arguments > 1 ? "vv" : "v", name)
                                 : name};
}
