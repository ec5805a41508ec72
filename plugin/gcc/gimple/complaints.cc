/* Reads what the vectoriser has printed about one loop:

       a.c:6:9: missed:   not vectorized, possible dependence between data-refs *_3 and *_5
       a.c:5:3: missed:  bad data dependence.
       a.c:5:3: note:  ***** Analysis  failed with vector mode V2DF

   The reason is the last complaint that is more than a summary, here "possible dependence" at line
   6.  GCC then tries narrower vectors.  What -fopt-info-vec-missed prints is of the narrowest, and
   often only says that a double does not fit it. */
#include "gcc/gimple/snapshot.h"

#include "gcc/common/state.h"

namespace {

/* Whether WORDS only say which step has failed. */
bool summary_p(const char *words) {
  static const char *const starts[] = {"bad ",
                                       "couldn't vectorize",
                                       "can't determine vectorization factor",
                                       "loop contains function calls",
                                       "Loop costings",
                                       "unexpected pattern",
                                       "unsupported SLP instances",
                                       "SLP discovery failed"};
  for (const char *start : starts)
    if (pm_starts_with(words, start))
      return true;
  return false;
}

/* Returns the operator, cast or callee of STATEMENT, as GCC prints one; or NULL. */
const char *operation_of(const char *statement) {
  const char *assigned = strstr(statement, " = ");
  const char *value = assigned ? assigned + strlen(" = ") : statement;
  if (*value == '(')
    return pm_copy_bytes(&pm_state.arena, value, strcspn(value, ")") + (strchr(value, ')') != 0));
  pm_strings words = pm_split(&pm_state.arena, value);
  if (words.count >= 2 && (*words.at[1] == '(' || (*words.at[1] == '<' && words.at[1][1] > '>')))
    return pm_plain_name(words.at[0] + (*words.at[0] == '.'));
  return words.count >= 3 && !ISALNUM(*words.at[1]) ? words.at[1] : nullptr;
}

/* Returns where the statements, references or types that WORDS end with start: after a colon or a
   full stop, or at the first word that is no English or is assigned to. */
const char *operands_of(const char *words) {
  const char *end = words + strcspn(words, ":.");
  const char *between = strstr(words, " between ");
  end = between && between < end ? between : end;
  for (const char *space = strchr(words, ' '); space && space < end;
       space = strchr(space + 1, ' ')) {
    const char *word = space + 1, *next = word + strcspn(word, " ");
    bool english = word + strcspn(word, "_*&<[#=( ") == next || pm_starts_with(word, "(--param");
    if (!english || (pm_starts_with(next, " = ") && !ISDIGIT(next[strlen(" = ")])))
      return space;
  }
  return end;
}

/* Returns what MESSAGE has against a loop, or NULL. */
const char *complaint_of(const char *message) {
  const char *words = strstr(message, ": missed: ");
  if (!words)
    return nullptr;
  words += strlen(": missed: ");
  words += strspn(words, " ");
  if (strncasecmp(words, "not vectorized", strlen("not vectorized")) == 0)
    words += strlen("not vectorized");
  return words + strspn(words, ":, ");
}

/* MESSAGE is a complaint about the loop at PLACE. */
pm_refusal refusal_of(const pm_place &place, const char *message) {
  pm_refusal refusal = {};
  const char *words = complaint_of(message);
  const char *operands = operands_of(words);
  refusal.words = pm_copy_bytes(&pm_state.arena, words, operands - words);
  operands += strspn(operands, ".: ");
  if (*operands && !pm_starts_with(operands, "between "))
    refusal.operation = operation_of(operands);
  const char *line = strstr(message, ": missed: ");
  for (int colons = 0; line > message && colons < 2;)
    colons += *--line == ':';
  const char *file = pm_copy_bytes(&pm_state.arena, message, line - message);
  if (*operands && pm_equal(pm_base_name(file), pm_base_name(place.file)))
    refusal.line = strtoul(line + 1, nullptr, 10);
  return refusal;
}

} // namespace

bool pm_concludes_p(const char *text) {
  return strstr(text, "***** Analysis") || strstr(text, "couldn't vectorize loop");
}

pm_refusal pm_read_complaints(const pm_place &place, char *text) {
  const char *reason = nullptr;
  for (const char *message; (message = strsep(&text, "\n"));) {
    if (pm_concludes_p(message))
      return reason && !strstr(message, "succeeded") ? refusal_of(place, reason) : pm_refusal();
    const char *words = complaint_of(message);
    reason = words && (!reason || !summary_p(words)) ? message : reason;
  }
  return {};
}
