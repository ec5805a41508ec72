/* The keys of the file of a GPU. */
#include "machine/gpu.h"
#include "machine/key_forms.h"

#define TEXT(name, member, required) TEXT_OF(name, pm_gpu, member, required)
#define SOURCE(group) TEXT("source", sources.group, false)
#define WHOLE(name, member) COUNT(name, pm_gpu, member)
#define AMOUNT(name, member) FIGURE(name, pm_gpu, member, PM_AMOUNT, "a positive number")
#define SIZE(name, member) FIGURE(name, pm_gpu, member, PM_BYTES, A_SIZE)
#define TIME(name, member) DURATION(name, pm_gpu, member)
#define BANDWIDTH(name, member)                                                                    \
  KEY(name, PM_KEY_BANDWIDTH, pm_gpu, member, .required = true, .expected = A_BANDWIDTH)

static const pm_key processor_keys[] = {
    SOURCE(processor),
    FIGURE("clock", pm_gpu, clock_hertz, PM_HERTZ,
           "a positive frequency, from 10 MHz to 100 GHz, such as '1.41 GHz'"),
    WHOLE("multiprocessors", sms),
    WHOLE("warp", warp_threads),
    {0}};

static const pm_key limits_keys[] = {
    SOURCE(limits),
    WHOLE("threads", limits.threads),
    WHOLE("blocks", limits.blocks),
    WHOLE("block_threads", limits.block_threads),
    WHOLE("block_z", limits.block_z),
    WHOLE("registers", limits.registers),
    WHOLE("thread_registers", limits.thread_registers),
    WHOLE("register_granule", limits.register_granule),
    WHOLE("partitions", limits.partitions),
    SIZE("shared", limits.shared_bytes),
    SIZE("block_shared", limits.block_shared_bytes),
    SIZE("shared_granule", limits.shared_granule_bytes),
    OPTIONAL("shared_reserved", pm_gpu, limits.shared_reserved_bytes, PM_BYTES, A_SIZE),
    {0}};

static const pm_key rates_keys[] = {SOURCE(rates),
                                    AMOUNT("issue", rates.issue),
                                    AMOUNT("fp32", rates.fp32),
                                    AMOUNT("fp64", rates.fp64),
                                    AMOUNT("integer", rates.integer),
                                    AMOUNT("special", rates.special),
                                    AMOUNT("convert64", rates.convert64),
                                    TIME("latency", rates.latency),
                                    TIME("fp64_latency", rates.fp64_latency),
                                    TIME("barrier", rates.barrier),
                                    {0}};

static const pm_key l1_keys[] = {SOURCE(l1),
                                 SIZE("size", l1.size_bytes),
                                 FLAG("holds_shared", pm_gpu, l1.holds_shared),
                                 SIZE("line", l1.line_bytes),
                                 SIZE("sector", l1.sector_bytes),
                                 WHOLE("banks", l1.banks),
                                 WHOLE("tags", l1.tags),
                                 BANDWIDTH("bandwidth", l1.bandwidth),
                                 BANDWIDTH("shared_bandwidth", l1.shared_bandwidth),
                                 TIME("latency", l1.latency),
                                 TIME("shared_latency", l1.shared_latency),
                                 {0}};

static const pm_key l2_keys[] = {SOURCE(l2),
                                 SIZE("size", l2.size_bytes),
                                 SIZE("usable", l2.usable_bytes),
                                 SIZE("exceeded", l2.exceeded_bytes),
                                 BANDWIDTH("bandwidth", l2.bandwidth),
                                 TIME("latency", l2.latency),
                                 SIZE("fetch", l2.fetch_bytes),
                                 TIME("atomic", l2.atomic),
                                 {0}};

static const pm_key memory_keys[] = {SOURCE(memory),
                                     SIZE("size", memory.size_bytes),
                                     BANDWIDTH("load", memory.load),
                                     BANDWIDTH("triad", memory.triad),
                                     BANDWIDTH("copy", memory.copy),
                                     BANDWIDTH("store", memory.store),
                                     TIME("latency", memory.latency),
                                     {0}};

static const pm_key launch_keys[] = {SOURCE(launch),
                                     TIME("kernel", launch.kernel),
                                     TIME("block", launch.block),
                                     TIME("turnover", launch.turnover),
                                     {0}};

static const pm_key link_keys[] = {SOURCE(link),
                                   BANDWIDTH("to_device", link.to_device),
                                   BANDWIDTH("to_host", link.to_host),
                                   TIME("latency", link.latency),
                                   {0}};

static const pm_key model_keys[] = {
    SOURCE(model),
    AMOUNT("overlap", model.overlap),
    FIGURE("tolerance", pm_gpu, model.tolerance, PM_SHARE, "a positive share such as '15 %'"),
    {0}};

const pm_key pm_gpu_keys[] = {{.name = "format", .kind = PM_KEY_ELSEWHERE},
                              {.name = "inherits", .kind = PM_KEY_ELSEWHERE},
                              TEXT("name", name, true),
                              TEXT("description", description, false),
                              TEXT("architecture", architecture, true),
                              TEXT("aliases", aliases, false),
                              FLAG("calibrated", pm_gpu, calibrated),
                              GROUP("processor", processor_keys),
                              GROUP("limits", limits_keys),
                              GROUP("rates", rates_keys),
                              GROUP("L1", l1_keys),
                              GROUP("L2", l2_keys),
                              GROUP("memory", memory_keys),
                              GROUP("launch", launch_keys),
                              GROUP("link", link_keys),
                              GROUP("model", model_keys),
                              {0}};
