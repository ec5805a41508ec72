/* perf prints a mapping, a sample, and a sample with its call chain like this:

       71 PERF_RECORD_MMAP2 71/71: [0x55791000(0x1000) @ 0x1000 fe:00 9 0]: r-xp /tmp/a.out
       71  250000 cpu-clock:  557912b5 (/tmp/a.out)
       71  250000 cpu-clock:
       <tab>  6ee93 (/lib/libm.so.6)
       <tab>   1218 (/tmp/a.out)

   A lone sample has an address in the process; a frame of a chain has an offset in its file. */
#include "samples.h"

#include "../process.h"
#include "../tool.h"

#include "base/map.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SCRIPT_FIELDS "pid,period,event,ip,dso"

typedef struct mapping {
  long process;
  uint64_t start, bytes, offset;
} mapping;

typedef struct known_file {
  pm_mapped_file file;
  PM_ARRAY(mapping) mappings;
} known_file;

typedef struct reader {
  pm_arena *arena;
  pm_frame_taker *take;
  void *context;
  pm_sample_totals *totals;
  PM_ARRAY(known_file *) files;
  pm_map file_numbers; /* hash of the path -> 1 + position in files */
  const char *event;   /* that of the first sample */
  double period;       /* of the sample whose chain is being read; 0 once it is settled */
  uint32_t frames;     /* of that chain so far */
} reader;

typedef void line_reader(reader *r, char *line);

static known_file *file_at(reader *r, const char *path) {
  uint64_t key = pm_hash_string(path);
  uint32_t number = pm_map_get(&r->file_numbers, key);
  if (number && r->files.at)
    return r->files.at[number - 1];
  known_file *known = *PM_PUSH(r->arena, r->files) = PM_NEW(r->arena, known_file, 1);
  known->file.path = pm_copy_string(r->arena, path);
  pm_map_set(r->arena, &r->file_numbers, key, r->files.count);
  return known;
}

static void read_build_id(reader *r, char *line) {
  size_t digits = strspn(line, "0123456789abcdef");
  const char *path = line + digits + strspn(line + digits, " ");
  if (digits && *path)
    file_at(r, path)->file.build_id = pm_copy_bytes(r->arena, line, digits);
}

static void read_mapping(reader *r, long process, char *text) {
  mapping map = {.process = process};
  const char *start = strchr(text, '[');
  const char *mode = strstr(text, "]: ");
  const char *path = mode ? strchr(mode + strlen("]: "), ' ') : NULL;
  if (!start || !path)
    return;
  map.start = strtoull(start + 1, &text, 16);
  if (*text != '(')
    return;
  map.bytes = strtoull(text + 1, &text, 16);
  if (!pm_starts_with(text, ") @ "))
    return;
  map.offset = strtoull(text + strlen(") @ "), NULL, 16);
  known_file *known = file_at(r, path + 1);
  *PM_PUSH(r->arena, known->mappings) = map;
}

/* Reads "ADDRESS (PATH)".  Returns NULL for the kernel, or if TEXT is something else. */
static known_file *read_frame(reader *r, char *text, uint64_t *address) {
  *address = strtoull(text, &text, 16);
  size_t length = strlen(text);
  if (!pm_starts_with(text, " (") || text[length - 1] != ')' || *address >> 63)
    return NULL;
  text[length - 1] = '\0';
  return file_at(r, text + strlen(" ("));
}

/* A forked process has no mappings of its own, so those of another serve. */
static const mapping *mapping_of(const known_file *known, long process, uint64_t address) {
  const mapping *found = NULL;
  PM_EACH(map, known->mappings)
    if (address - map->start < map->bytes &&
        (!found || map->process == process || found->process != process))
      found = map;
  return found;
}

/* Only the first event counts; but a CPU with two kinds of core has an event of cycles for each. */
static bool counted_event_p(reader *r, const char *event) {
  if (!r->event) {
    r->event = pm_copy_string(r->arena, event);
    r->totals->timer = pm_starts_with(event, "cpu-clock") || pm_starts_with(event, "task-clock");
  }
  return pm_equal(event, r->event) || (strstr(event, "/cycles") && strstr(r->event, "/cycles"));
}

static void read_sample(reader *r, long process, char *text) {
  double period = (double)strtoull(text, &text, 10);
  char *event = text + strspn(text, " ");
  char *rest = event + strcspn(event, " ");
  if (!(period > 0) || rest == event || rest[-1] != ':')
    return;
  rest[-1] = '\0';
  if (!counted_event_p(r, event))
    return;
  r->totals->samples++;
  r->totals->period += period;
  uint64_t address;
  const known_file *known = read_frame(r, rest, &address);
  const mapping *map = known ? mapping_of(known, process, address) : NULL;
  if (map)
    r->take(r->context, &known->file, address - map->start + map->offset, period);
  r->period = address ? 0 : period;
  r->frames = 0;
}

static void read_script_line(reader *r, char *line) {
  if (*line == '\t') {
    uint64_t offset;
    const known_file *known = r->period > 0 ? read_frame(r, line, &offset) : NULL;
    /* A caller's frame holds the address after its call. */
    if (!known || r->take(r->context, &known->file, offset - (r->frames++ > 0), r->period))
      r->period = 0;
    return;
  }
  char *rest;
  long process = strtol(line, &rest, 10);
  r->period = 0;
  if (pm_starts_with(rest, " PERF_RECORD_MMAP"))
    read_mapping(r, process, rest);
  else if (rest != line)
    read_sample(r, process, rest);
}

static bool read_lines(reader *r, const char *path, line_reader *read_line) {
  FILE *in = fopen(path, "re");
  char *line = NULL;
  for (size_t size = 0; in && getline(&line, &size, in) > 0;) {
    line[strcspn(line, "\n")] = '\0';
    read_line(r, line);
  }
  bool whole = in && !ferror(in);
  if (!whole)
    pm_report("%s: %s", path, strerror(errno));
  free(line);
  if (in)
    fclose(in);
  return whole;
}

/* What perf prints can be gigabytes, so it is read from the workshop's file. */
static bool run_perf(reader *r, const char *path, const char *const *words,
                     line_reader *read_line) {
  pm_workshop shop;
  if (!pm_workshop_open(&shop, r->arena))
    return false;
  pm_outcome outcome = pm_workshop_run(&shop, words);
  if (!outcome.succeeded)
    pm_report("%s: cannot read it with 'perf %s': %s", path, words[1], outcome.errors);
  bool read = outcome.succeeded && read_lines(r, pm_workshop_path(&shop, "stdout"), read_line);
  pm_workshop_close(&shop);
  return read;
}

static bool recording_p(const char *path) {
  char magic[sizeof "PERFILE"] = "";
  struct stat status;
  FILE *in = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
  bool recording = in && fgets(magic, sizeof magic, in) && pm_equal(magic, "PERFILE");
  if (in)
    fclose(in);
  return recording;
}

static bool read_recording(reader *r, const char *path) {
  const char *ids[] = {"perf", "buildid-list", "-i", path, NULL};
  const char *script[] = {"perf",        "script", "-i",          path, "--show-mmap-events",
                          "--no-inline", "-F",     SCRIPT_FIELDS, NULL};
  return run_perf(r, path, ids, read_build_id) && run_perf(r, path, script, read_script_line);
}

bool pm_read_samples(pm_arena *arena, const char *path, pm_frame_taker *take, void *context,
                     pm_sample_totals *totals) {
  reader r = {.arena = arena, .take = take, .context = context, .totals = totals};
  if (!(recording_p(path) ? read_recording(&r, path) : read_lines(&r, path, read_script_line)))
    return false;
  if (totals->samples == 0)
    pm_report("%s: no samples found; expected a file of 'perf record', or the output of 'perf "
              "script --show-mmap-events --no-inline -F " SCRIPT_FIELDS "'",
              path);
  return totals->samples > 0;
}
