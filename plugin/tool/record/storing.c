/* Adds a run to a sizes file.  The file is read again once the run has ended, under a lock on its
   folder, so that runs at the same time and edits meanwhile are all kept. */
#include "tool/record/record.h"

#include "tool/binary/symbols.h"
#include "tool/loops/totals.h"
#include "tool/output/output.h"

#include "machine/document.h"
#include "workload/given/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { LISTED_FUNCTIONS = 8 };

static const char new_file[] =
    "# Recorded runs. Give this file to perfmodel as --sizes, or to the plugin as sizes=.\n"
    "format: 1\n";

typedef struct store {
  pm_text text;
  pm_document document; /* open, once it has been read */
  pm_error error;
  pm_size_inputs sizes;
  pm_recording *recording;
} store;

static bool parse(store *s, const char *path) {
  s->document = (pm_document){.arena = s->text.arena, .path = path, .error = &s->error};
  if (!pm_document_open(&s->document, s->text.bytes, s->text.size))
    return false;
  bool valid =
      pm_read_sizes(&s->document, &s->sizes) && pm_read_recording(&s->document, &s->recording);
  if (!valid)
    pm_document_close(&s->document);
  s->recording = s->recording ? s->recording : PM_NEW(s->text.arena, pm_recording, 1);
  return valid;
}

/* Whether TEXT has nothing but comments. */
static bool blank_p(const char *text) {
  while (*(text += strspn(text, " \t\n")) == '#')
    text += strcspn(text, "\n");
  return !*text;
}

static bool read_store(const pm_command *command, store *s) {
  if (pm_output_exists_p(command) && !pm_read_text(command->output, &s->text, &s->error))
    return false;
  if (blank_p(pm_text_string(&s->text)))
    pm_text_format(&s->text, "%s%s",
                   s->text.size && s->text.bytes[s->text.size - 1] != '\n' ? "\n" : "", new_file);
  return parse(s, command->output);
}

static bool open_store(const pm_command *command, pm_strings parameters, store *s) {
  *s = (store){.text.arena = command->arena};
  const char *why = pm_why_spared(command->output);
  if (!read_store(command, s))
    return PM_COMPLAIN(
        "cannot write %s: %s%s", command->output,
        why ? why : "it is no valid sizes file to add to: ", why ? "" : s->error.message);
  const pm_recording *earlier = s->recording;
  const char *absent = NULL;
  PM_EACH(name, earlier->parameters)
    absent = pm_find_name(parameters.at, parameters.count, *name) < 0 ? *name : absent;
  if (!absent && earlier->runs.count < PM_MAX_RUNS)
    return true;
  pm_document_close(&s->document);
  return absent
             ? PM_COMPLAIN("--at: the runs in %s have the parameter %s; give it for this one too",
                           command->output, absent)
             : PM_COMPLAIN("cannot write %s: it has %d runs, which is the limit", command->output,
                           PM_MAX_RUNS);
}

bool pm_check_store(const pm_command *command, pm_strings parameters) {
  store s;
  if (pm_output_streams_p(command))
    return PM_COMPLAIN("cannot write %s: runs are kept in a regular file, which is not the "
                       "program's output",
                       command->output);
  if (!open_store(command, parameters, &s))
    return false;
  bool takes_runs = pm_write_recording(&s.document, s.text.bytes, s.recording);
  pm_document_close(&s.document);
  return takes_runs ? pm_check_replacement(command) : PM_COMPLAIN("%s", s.error.message);
}

static void describe(const pm_command *command, const pm_recording *recording, uint32_t known,
                     pm_strings changed, uint32_t functions) {
  pm_arena *arena = command->arena;
  uint32_t last = recording->runs.count - 1;
  const char *at = pm_recorded_at(arena, recording, last);
  pm_report("%s: added run %u%s%s, with %u function%s", command->output, last + 1,
            *at ? " at " : "", at, functions, functions == 1 ? "" : "s");
  for (uint32_t run = last; run-- > 0 && known == recording->parameters.count;)
    if (!recording->runs.at[run].unused && pm_equal(pm_recorded_at(arena, recording, run), at) &&
        recording->runs.at[run].ranks == recording->runs.at[last].ranks) {
      pm_report("note: it stands for run %u, which has the same parameters; --at NAME=VALUE tells "
                "problems apart",
                run + 1);
      break;
    }
  if (last && known < recording->parameters.count)
    pm_report("warning: the earlier runs have no value of %s, and are not used until their `at` in "
              "%s has one",
              recording->parameters.at[known], command->output);
  PM_EACH(name, changed)
    *name = pm_short_name(arena, *name);
  if (changed.count)
    pm_report(
        "warning: the earlier runs are of other source or flags in %s; for these, each binary "
        "gets only the runs of its own source",
        pm_some_of(arena, changed, LISTED_FUNCTIONS));
}

static bool add_run(const pm_command *command, const pm_recording *run, bool vetted) {
  store s, again = {.text.arena = command->arena};
  if (!open_store(command, run->parameters, &s))
    return false;
  uint32_t known = s.recording->parameters.count;
  pm_strings changed = pm_add_run(command->arena, s.recording, run, vetted);
  const char *text = pm_write_recording(&s.document, s.text.bytes, s.recording);
  pm_document_close(&s.document);
  if (!text)
    return PM_COMPLAIN("%s", s.error.message);
  pm_text_add(&again.text, text);
  if (again.text.size > PM_MAX_FILE_BYTES)
    return PM_COMPLAIN("cannot write %s: it would have more than the limit of %d MiB",
                       command->output, PM_MAX_FILE_BYTES >> 20);
  if (!parse(&again, "the result"))
    return PM_COMPLAIN("cannot add to %s, as it could not be read again: %s", command->output,
                       again.error.message);
  pm_document_close(&again.document);
  if (again.sizes.count != s.sizes.count)
    return PM_COMPLAIN("cannot add to %s, as its other entries would change", command->output);
  if (!pm_replace_output(command, text))
    return false;
  describe(command, s.recording, known, changed, run->functions.count);
  return true;
}

bool pm_store_run(const pm_command *command, const pm_recording *run, bool vetted) {
  const char *path = pm_real_path(command->arena, command->output);
  int folder = open(pm_format(command->arena, "%.*s.", (int)(pm_base_name(path) - path), path),
                    O_RDONLY | O_CLOEXEC);
  if (folder >= 0)
    flock(folder, LOCK_EX); /* some file systems have no locks */
  bool stored = add_run(command, run, vetted);
  if (folder >= 0)
    close(folder);
  return stored || PM_COMPLAIN("no run was recorded, and %s is as it was", command->output);
}
