#include "machine/key_forms.h"

#define TEXT(name, member, required) TEXT_OF(name, pm_machine, member, required)
#define AMOUNT(name, member) FIGURE(name, pm_machine, member, PM_AMOUNT, "a positive number")
#define CLASS(name, kind) KEY(name, PM_KEY_GROUP, pm_machine, classes[kind], .members = time_keys)
#define MIX(name_, mix)                                                                            \
  {                                                                                                \
    .name = (name_), .kind = PM_KEY_BANDWIDTH, .offset = (mix) * sizeof(pm_bandwidth),             \
    .expected = A_BANDWIDTH                                                                        \
  }

static const pm_key processor_keys[] = {
    TEXT("source", sources.processor, false),
    FIGURE("clock", pm_machine, clock_hertz, PM_HERTZ,
           "a positive frequency, from 10 MHz to 100 GHz, such as '2.7 GHz'"),
    COUNT("cores", pm_machine, cores),
    COUNT("cores_per_domain", pm_machine, cores_per_domain),
    {0}};

static const pm_key time_keys[] = {OPTIONAL_TIME("latency", pm_class_times, latency),
                                   OPTIONAL_TIME("interval", pm_class_times, interval),
                                   {0}};

static const pm_key class_keys[] = {CLASS("integer", PM_CLASS_INTEGER),
                                    CLASS("integer-multiply", PM_CLASS_INTEGER_MULTIPLY),
                                    CLASS("integer-divide", PM_CLASS_INTEGER_DIVIDE),
                                    CLASS("add", PM_CLASS_ADD),
                                    CLASS("multiply", PM_CLASS_MULTIPLY),
                                    CLASS("fma", PM_CLASS_FMA),
                                    CLASS("divide", PM_CLASS_DIVIDE),
                                    CLASS("sqrt", PM_CLASS_SQRT),
                                    CLASS("convert", PM_CLASS_CONVERT),
                                    CLASS("shuffle", PM_CLASS_SHUFFLE),
                                    CLASS("vector", PM_CLASS_VECTOR),
                                    {0}};

static const pm_key core_keys[] = {
    TEXT("source", sources.core, false),
    TEXT("instructions", instructions, true),
    TEXT("march", march, false),
    AMOUNT("issue_width", issue_width),
    AMOUNT("loads_per_cycle", loads_per_cycle),
    AMOUNT("flops_per_cycle", flops_per_cycle),
    DURATION("store_forwarding", pm_machine, store_forwarding),
    FLAG("eliminates_moves", pm_machine, eliminates_moves),
    OPTIONAL("window", pm_machine, window, PM_COUNT, "a positive whole number below 2^31"),
    OPTIONAL("scheduler", pm_machine, scheduler, PM_COUNT, "a positive whole number below 2^31"),
    OPTIONAL("fetch_width", pm_machine, fetch_width, PM_COUNT,
             "a positive whole number below 2^31"),
    OPTIONAL("fetch_block", pm_machine, fetch_block_bytes, PM_BYTES, A_SIZE),
    OPTIONAL("loop_history", pm_machine, loop_history, PM_COUNT,
             "a positive whole number below 2^31"),
    OPTIONAL_TIME("integer_forwarding", pm_machine, integer_forwarding),
    OPTIONAL_TIME("failed_forwarding", pm_machine, failed_forwarding),
    OPTIONAL_TIME("split_load", pm_machine, split_load),
    OPTIONAL_TIME("split_store", pm_machine, split_store),
    OPTIONAL_TIME("same_set_load", pm_machine, same_set_load),
    OPTIONAL_TIME("same_set_store", pm_machine, same_set_store),
    OPTIONAL_TIME("taken_branch", pm_machine, taken_branch),
    OPTIONAL_TIME("misprediction", pm_machine, misprediction),
    {.name = "classes", .kind = PM_KEY_GROUP, .members = class_keys},
    {0}};

static const pm_key cache_keys[] = {
    FIGURE("size", pm_cache, size_bytes, PM_BYTES, A_SIZE),
    COUNT("ways", pm_cache, ways),
    COUNT("shared_by", pm_cache, shared_by),
    KEY("load", PM_KEY_BANDWIDTH, pm_cache, load, .required = true, .expected = A_BANDWIDTH),
    KEY("store", PM_KEY_BANDWIDTH, pm_cache, store, .required = true, .expected = A_BANDWIDTH),
    DURATION("latency", pm_cache, latency),
    OPTIONAL("usable", pm_cache, usable_bytes, PM_BYTES, A_SIZE),
    OPTIONAL("exceeded", pm_cache, exceeded_bytes, PM_BYTES, A_SIZE),
    OPTIONAL_TIME("scattered", pm_cache, scattered),
    KEY("duplex", PM_KEY_CHOICE, pm_cache, full_duplex, .words = {"half", "full"},
        .expected = "half or full"),
    KEY("replacement", PM_KEY_CHOICE, pm_cache, approximate_lru, .words = {"lru", "approximate"},
        .expected = "lru or approximate"),
    FLAG("victim", pm_cache, victim),
    {0}};

static const pm_key caches_keys[] = {
    TEXT("source", sources.caches, false),
    FIGURE("line", pm_machine, line_bytes, PM_BYTES, A_SIZE),
    KEY("L1", PM_KEY_CACHE, pm_machine, caches[0], .required = true, .members = cache_keys),
    KEY("L2", PM_KEY_CACHE, pm_machine, caches[1], .required = true, .members = cache_keys),
    KEY("L3", PM_KEY_CACHE, pm_machine, caches[2], .members = cache_keys),
    {0}};

static const pm_key mix_keys[] = {MIX("load", PM_MIX_LOAD),
                                  MIX("triad", PM_MIX_TRIAD),
                                  MIX("copy", PM_MIX_COPY),
                                  MIX("update", PM_MIX_UPDATE),
                                  {0}};

static const pm_key memory_keys[] = {TEXT("source", sources.memory, false),
                                     KEY("saturated", PM_KEY_MIXES, pm_machine, saturated,
                                         .required = true, .members = mix_keys,
                                         .expected = A_BANDWIDTH),
                                     KEY("single_core", PM_KEY_MIXES, pm_machine, single_core,
                                         .members = mix_keys, .expected = A_BANDWIDTH),
                                     DURATION("latency", pm_machine, memory_latency),
                                     OPTIONAL_TIME("scattered", pm_machine, memory_scattered),
                                     OPTIONAL_TIME("stream_delay", pm_machine, stream_delay),
                                     {0}};

static const pm_key tlb_keys[] = {TEXT("source", sources.tlb, false),
                                  FIGURE("page", pm_machine, tlb.page_bytes, PM_BYTES, A_SIZE),
                                  COUNT("entries", pm_machine, tlb.entries),
                                  COUNT("second_entries", pm_machine, tlb.second_entries),
                                  DURATION("second_time", pm_machine, tlb.second_time),
                                  DURATION("walk_time", pm_machine, tlb.walk_time),
                                  {0}};

static const pm_key model_keys[] = {
    TEXT("source", sources.model, false),
    KEY("overlap", PM_KEY_OVERLAP, pm_machine, overlap, .required = true,
        .expected = "a rule such as 'max(T_OL, T_nOL + L2 + L3 + memory)'"),
    OPTIONAL("contention", pm_machine, contention, PM_SHARE, "a positive share such as '25 %'"),
    FIGURE("tolerance", pm_machine, tolerance, PM_SHARE, "a positive share such as '15 %'"),
    {0}};

static const pm_key calls_keys[] = {
    TEXT("source", sources.calls, false),
    KEY("times", PM_KEY_CALLS, pm_machine, calls, .expected = "a positive time such as '20 cy'"),
    {0}};

const pm_key pm_machine_keys[] = {{.name = "format", .kind = PM_KEY_ELSEWHERE},
                                  {.name = "inherits", .kind = PM_KEY_ELSEWHERE},
                                  TEXT("name", name, true),
                                  TEXT("description", description, false),
                                  TEXT("isa", isa, true),
                                  TEXT("aliases", aliases, false),
                                  TEXT("host", host, false),
                                  GROUP("processor", processor_keys),
                                  GROUP("core", core_keys),
                                  GROUP("caches", caches_keys),
                                  GROUP("memory", memory_keys),
                                  {.name = "tlb", .kind = PM_KEY_GROUP, .members = tlb_keys},
                                  GROUP("model", model_keys),
                                  {.name = "calls", .kind = PM_KEY_GROUP, .members = calls_keys},
                                  {0}};

bool pm_key_set_p(const pm_key *key, const void *field) {
  const pm_bandwidth *bandwidth = field;
  const pm_duration *duration = field;
  switch (key->kind) {
  case PM_KEY_TEXT:
    return *(const char *const *)field != NULL;
  case PM_KEY_CHOICE:
    return *(const bool *)field;
  case PM_KEY_FIGURE:
    return *(const double *)field > 0;
  case PM_KEY_BANDWIDTH:
    return bandwidth->per_cycle > 0 || bandwidth->per_second > 0;
  case PM_KEY_DURATION:
    return duration->cycles > 0 || duration->seconds > 0;
  case PM_KEY_OVERLAP:
    return ((const pm_overlap *)field)->count > 0;
  case PM_KEY_CALLS:
    return ((const pm_call_costs *)field)->count > 0;
  case PM_KEY_ELSEWHERE:
    return false;
  default:
    for (const pm_key *member = key->members; member->name; member++)
      if (pm_key_set_p(member, (const char *)field + member->offset))
        return true;
    return false;
  }
}

bool pm_key_unset(const pm_key *key, void *field) {
  if (key->kind == PM_KEY_FIGURE)
    *(double *)field = 0;
  else if (key->kind == PM_KEY_DURATION)
    *(pm_duration *)field = (pm_duration){0};
  else
    return false;
  return true;
}
