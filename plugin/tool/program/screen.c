/* The head and the foot of the text: the total, the parameters, and what is unknown. */
#include "tool/program/program.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

enum { LISTED_PARAMETERS = 8, LISTED_CAUSES = 3, SETTING_COLUMNS = 36 };

const char *pm_share_text(pm_arena *arena, double share) {
  if (!isfinite(share))
    return "-";
  return pm_format(arena, share > 0 && share < 0.0095 ? "%.1f%%" : "%.0f%%", 100 * share);
}

const char *pm_fit_end(pm_arena *arena, const char *text, size_t columns) {
  size_t length = strlen(text);
  if (length <= columns)
    return text;
  text += length - (columns - strlen("..."));
  while ((*text & 0xc0) == 0x80)
    text++;
  return pm_format(arena, "...%s", text);
}

const char *pm_loop_label(pm_arena *arena, const pm_place *place) {
  return pm_as_utf8(
      arena, pm_format(arena, "%s:%u", place->file ? pm_base_name(place->file) : "?", place->line));
}

void pm_print_wrapped(pm_arena *arena, const char *head, int indent, const char *text) {
  size_t column = strlen(head);
  const char *gap = "";
  pm_print(PM_PLAIN, head);
  pm_strings words = pm_split(arena, pm_as_utf8(arena, text));
  PM_EACH(word, words) {
    if (column > (size_t)indent && column + strlen(gap) + strlen(*word) > PM_SCREEN_COLUMNS) {
      printf("\n%*s", indent, "");
      column = (size_t)indent;
      gap = "";
    }
    fputs(gap, stdout);
    pm_print(PM_PLAIN, *word);
    column += strlen(gap) + strlen(*word);
    gap = " ";
  }
  putchar('\n');
}

static const char *gap_name(pm_arena *arena, const pm_gap *gap) {
  return gap->name ? pm_short_name(arena, gap->name) : "some code";
}

/* Says what the total lacks, and what stands in its place. */
static void print_causes(pm_arena *arena, const pm_program_time *time) {
  pm_text causes = {.arena = arena};
  uint32_t count = 0;
  bool assumes = false, omits = false;
  PM_EACH(missing, time->missing) {
    if (!missing->decisive)
      continue;
    bool code = missing->gap.kind == PM_GAP_CODE;
    omits |= code;
    assumes |= !code;
    if (count++ < LISTED_CAUSES)
      pm_text_format(&causes, "%s%s%s", causes.size ? ", " : "", code ? "the cost of " : "",
                     gap_name(arena, &missing->gap));
  }
  if (count > LISTED_CAUSES)
    pm_text_format(&causes, " and %u more", count - LISTED_CAUSES);
  const char *basis = !omits    ? "With the values assumed below"
                      : assumes ? "With the values assumed below, and without the unknown code,"
                                : "Without the unknown code";
  pm_print_wrapped(arena, "", 0,
                   pm_format(arena, "It depends on %s. %s it is %s, which the shares are of.",
                             pm_text_string(&causes), basis,
                             pm_seconds_text(arena, time->assumed_seconds)));
}

void pm_print_parameters(pm_arena *arena, pm_parameters parameters, const char *swept) {
  static const char *const origins[] = {[PM_PARAMETER_GIVEN] = "given",
                                        [PM_PARAMETER_DEFAULT] = "the program's default",
                                        [PM_PARAMETER_ASSUMED] = "assumed"};
  pm_text out = {.arena = arena};
  for (uint32_t origin = 0; origin < PM_COUNT_OF(origins); origin++) {
    uint32_t count = 0;
    PM_EACH(parameter, parameters)
      if (parameter->origin == origin && !pm_equal(parameter->name, swept) && count++ < LISTED_PARAMETERS) {
        pm_text_separate(&out, count > 1 ? ", " : "; ");
        pm_text_format(&out, "%s=%s", parameter->name, pm_value_text(arena, parameter->value));
      }
    if (count > LISTED_PARAMETERS)
      pm_text_format(&out, " and %u more", count - LISTED_PARAMETERS);
    if (count)
      pm_text_format(&out, " (%s)", origins[origin]);
  }
  if (out.size)
    pm_print_wrapped(arena, "Parameters: ", 2, out.bytes);
}

void pm_print_total(pm_arena *arena, const pm_program_time *time) {
  pm_print_line(PM_BOLD, pm_total_text(arena, time));
  if (isnan(time->seconds))
    print_causes(arena, time);
  pm_print_parameters(arena, time->parameters, NULL);
}

/* Returns what to type for GAP, fit for a shell; or else its name. */
static const char *setting_text(pm_arena *arena, const pm_gap *gap) {
  const char *name = pm_gap_setting(gap);
  if (!name)
    return pm_fit_end(arena, gap_name(arena, gap), SETTING_COLUMNS);
  if (!strpbrk(name, " !\"#$&'()*;<>?[\\]`{|}~"))
    return pm_as_utf8(arena, pm_format(arena, "-D %s=...", name));
  pm_text quoted = {.arena = arena};
  for (; *name; name++)
    pm_text_format(&quoted, *name == '\'' ? "%c\\''" : "%c", *name);
  return pm_as_utf8(arena, pm_format(arena, "-D '%s'=...", quoted.bytes));
}

void pm_print_unknown(pm_arena *arena, const pm_program_time *time, uint32_t most) {
  uint32_t count = time->missing.count <= most + 1 ? time->missing.count : most;
  if (!count)
    return;
  putchar('\n');
  pm_print_line(PM_BOLD, "Unknown, with the share of the time that rests on it:");
  int width = 0;
  for (uint32_t i = 0; i < count; i++) {
    size_t length = strlen(setting_text(arena, &time->missing.at[i].gap));
    width = (int)pm_max(width, pm_min((double)length, SETTING_COLUMNS));
  }
  for (uint32_t i = 0; i < count; i++) {
    const pm_missing *missing = &time->missing.at[i];
    const char *share = isnan(missing->share) ? "?" : pm_share_text(arena, missing->share);
    const char *head =
        pm_format(arena, "%5s  %-*s  ", share, width, setting_text(arena, &missing->gap));
    pm_print_wrapped(arena, head, width + (int)strlen("100%     "),
                     pm_gap_text(arena, &missing->gap));
  }
  if (count < time->missing.count)
    printf("       and %u more, which --lines all shows\n", time->missing.count - count);
}
