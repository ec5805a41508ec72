/* Reads a profile of `perf record` through `perf script`, which knows every version of the format
   and unwinds the stacks.  It prints a mapping, a sample, and a sample with its call chain like
   this:

       71/71 PERF_RECORD_MMAP2 71/71: [0x55791000(0x1000) @ 0x1000 fe:00 9 0]: r-xp /tmp/a.out
       71/71  250000 cpu-clock:  557912b5 (/tmp/a.out)
       71/72  250000 cpu-clock:
       <tab>  6ee93 (/lib/libm.so.6)
       <tab>   1218 (/tmp/a.out)

   The thread after the slash may be absent.

   A lone sample has an address in the process.  A frame of a chain has an offset in its file in
   some versions of perf, such as 6.1, and an address in others, such as 6.12.  In a large
   executable at a fixed address one number can be either.  So the chains are read both ways, and
   the way that puts more frames within their files' mappings is kept. */
#include "tool/profile/profile.h"

#include "tool/common/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SCRIPT_FIELDS "pid,tid,period,event,ip,dso"

typedef struct mapping {
  long process;
  uint64_t start, bytes, offset;
} mapping;

typedef struct known_file {
  pm_mapped_file file;
  PM_ARRAY(mapping) mappings;
} known_file;

enum { AS_OFFSETS, AS_ADDRESSES, WAYS };

/* What comes of reading the frames in one way. */
typedef struct reading {
  pm_tallies bins;
  double mapped_frames;
  uint32_t bin; /* 1 + that of the present sample so far, or 0 */
  bool settled; /* the present sample has found its bin, or is to have none */
} reading;

typedef struct reader {
  pm_arena *arena;
  pm_bin_finder *find;
  void *context;
  pm_histogram *histogram;
  PM_KEYED(known_file *) files; /* by path */
  pm_events events;
  uint32_t event; /* the number of the best that has had a sample, or 0 */
  bool several;   /* others have had samples too */
  reading ways[WAYS];
  /* Of the present sample: */
  long process, thread;
  double period;
  uint32_t frames; /* of its chain so far */
} reader;

typedef void line_reader(reader *r, char *line);

static known_file *file_at(reader *r, const char *path) {
  uint64_t key = pm_hash_string(path);
  known_file **found = PM_FIND(r->files, key);
  if (found)
    return *found;
  known_file *known = *PM_INSERT(r->arena, r->files, key) = PM_NEW(r->arena, known_file, 1);
  known->file.path = pm_copy_string(r->arena, path);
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

static bool maps_offset_p(const known_file *known, uint64_t offset) {
  PM_EACH(map, known->mappings)
    if (offset - map->offset < map->bytes)
      return true;
  return false;
}

static void read_event_name(reader *r, char *line) {
  pm_event_number(&r->events, line);
}

/* Whether a sample of the event NAME counts.  If that is better than any so far, it starts anew. */
static bool counted_event_p(reader *r, const char *name) {
  uint32_t event = pm_event_number(&r->events, name);
  r->several |= r->event && event != r->event;
  if (!r->event || pm_better_event_p(&r->events, event, r->event)) {
    r->event = event;
    r->histogram->total = (pm_tally){0};
    for (int way = 0; way < WAYS; way++)
      r->ways[way].bins.count = 0;
  }
  return event == r->event;
}

static void add_to(pm_tally *tally, double samples, double period) {
  tally->samples += samples;
  tally->period += samples * period;
}

static void settle(reader *r, bool settled) {
  for (int way = 0; way < WAYS; way++) {
    r->ways[way].settled = settled;
    r->ways[way].bin = 0;
  }
}

/* Moves the present sample, as read in one WAY, to the bin that its next frame gives. */
static void offer(reader *r, reading *way, const known_file *known, uint64_t offset) {
  if (way->settled)
    return;
  uint32_t before = way->bin;
  pm_sampled_frame frame = {r->thread, known ? &known->file : NULL, offset};
  way->settled = r->find(r->context, &frame, &way->bin) || !known;
  while (way->bins.count < way->bin)
    PM_PUSH(r->arena, way->bins);
  if (before)
    add_to(&way->bins.at[before - 1], -1, r->period);
  if (way->bin)
    add_to(&way->bins.at[way->bin - 1], 1, r->period);
}

static uint64_t offset_in(const mapping *map, uint64_t address) {
  return map ? address - map->start + map->offset : PM_NO_OFFSET;
}

static void read_sample(reader *r, char *text) {
  r->period = (double)strtoull(text, &text, 10);
  r->frames = 0;
  char *event = text + strspn(text, " ");
  char *rest = event + strcspn(event, " ");
  if (!(r->period > 0) || rest == event || rest[-1] != ':')
    return;
  rest[-1] = '\0';
  if (!counted_event_p(r, event))
    return;
  add_to(&r->histogram->total, 1, r->period);
  settle(r, false);
  uint64_t address;
  const known_file *known = read_frame(r, rest, &address);
  const mapping *map = known ? mapping_of(known, r->process, address) : NULL;
  for (int way = 0; address && way < WAYS; way++)
    offer(r, &r->ways[way], known, offset_in(map, address));
  settle(r, address != 0);
}

static void read_chained_frame(reader *r, char *text) {
  uint64_t number;
  const known_file *known = read_frame(r, text, &number);
  if (!known) {
    for (int way = 0; way < WAYS; way++)
      offer(r, &r->ways[way], NULL, number);
    return;
  }
  number -= r->frames++ > 0; /* a caller's frame holds the address after its call */
  const mapping *map = mapping_of(known, r->process, number);
  r->ways[AS_OFFSETS].mapped_frames += maps_offset_p(known, number);
  r->ways[AS_ADDRESSES].mapped_frames += map != NULL;
  offer(r, &r->ways[AS_OFFSETS], known, number);
  offer(r, &r->ways[AS_ADDRESSES], known, offset_in(map, number));
}

static void read_script_line(reader *r, char *line) {
  if (*line == '\t') {
    read_chained_frame(r, line);
    return;
  }
  char *rest;
  r->process = strtol(line, &rest, 10);
  r->thread = rest != line && *rest == '/' ? strtol(rest + 1, &rest, 10) : r->process;
  settle(r, true);
  if (pm_starts_with(rest + strspn(rest, " "), "PERF_RECORD_MMAP"))
    read_mapping(r, r->process, rest);
  else if (rest != line)
    read_sample(r, rest);
}

static bool read_lines(reader *r, const char *path, line_reader *read_line) {
  FILE *in = fopen(path, "re");
  char *line = NULL;
  for (size_t size = 0; in && getline(&line, &size, in) > 0;) {
    line[strcspn(line, "\n")] = '\0';
    read_line(r, line);
  }
  bool whole = (in && !ferror(in)) || PM_COMPLAIN("%s: %s", path, strerror(errno));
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
  bool read = outcome.succeeded ? read_lines(r, pm_workshop_path(&shop, "stdout"), read_line)
                                : PM_COMPLAIN("%s: cannot read it with 'perf %s': %s", path,
                                              words[1], outcome.errors);
  pm_workshop_close(&shop);
  return read;
}

static bool read_recording(reader *r, const char *path) {
  const char *ids[] = {"perf", "buildid-list", "-i", path, NULL};
  const char *events[] = {"perf", "evlist", "-i", path, NULL};
  const char *script[] = {"perf",        "script", "-i",          path, "--show-mmap-events",
                          "--no-inline", "-F",     SCRIPT_FIELDS, NULL};
  return run_perf(r, path, ids, read_build_id) && run_perf(r, path, events, read_event_name) &&
         run_perf(r, path, script, read_script_line);
}

bool pm_read_samples(pm_arena *arena, const char *path, pm_bin_finder *find, void *context,
                     pm_histogram *histogram) {
  reader r = {
      .arena = arena, .find = find, .context = context, .histogram = histogram, .events = {arena}};
  *histogram = (pm_histogram){0};
  settle(&r, true);
  bool recording = pm_starts_with(pm_head_of(arena, path), "PERFILE");
  if (!(recording ? read_recording(&r, path) : read_lines(&r, path, read_script_line)))
    return false;
  if (!r.event)
    return PM_COMPLAIN(
        "%s: no samples found; expected a file of 'perf record', or the output of 'perf "
        "script --show-mmap-events --no-inline -F " SCRIPT_FIELDS "'",
        path);
  const pm_event *event = &r.events.all.at[r.event - 1];
  if (r.several && event->kind < PM_EVENT_CYCLES)
    pm_report("note: no event of %s measures time; the shares are those of %s", path, event->name);
  bool addresses = r.ways[AS_ADDRESSES].mapped_frames > r.ways[AS_OFFSETS].mapped_frames;
  histogram->bins = r.ways[addresses ? AS_ADDRESSES : AS_OFFSETS].bins;
  histogram->timer = event->kind == PM_EVENT_TIMER;
  return true;
}
