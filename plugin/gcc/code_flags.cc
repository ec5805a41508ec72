#include "code_flags.h"

#include "opts.h"
#include "toplev.h"

/* Options with paths would tie the note to a folder, and those that icecc adds to a host. */
const char *pm_code_flags(pm_arena *arena) {
  static const char *const kept[] = {"-O", "-m", "-f", "-std=", "--param"};
  static const char *const dropped[] = {
      "-fplugin",          "-fdump",           "-fopt-info",  "-fdiagnostics",   "-fltrans",
      "-fresolution",      "-frandom-seed",    "-fsave-opt",  "-fcompare-debug", "-fpreprocessed",
      "-fdirectives-only", "-fpch-preprocess", "--param=ggc-"};
  pm_text flags = {arena, nullptr, 0, 0};
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    const char *text = save_decoded_options[i].orig_option_with_args_text;
    bool keep = false;
    for (const char *prefix : kept)
      keep |= pm_starts_with(text, prefix) && !strchr(text, '/');
    for (const char *prefix : dropped)
      keep &= !pm_starts_with(text, prefix);
    if (keep) {
      pm_text_separate(&flags, " ");
      pm_text_add(&flags, text);
    }
  }
  return pm_text_string(&flags);
}
