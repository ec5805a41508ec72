/* perfmodel calibrate --gpu: builds the CUDA probes and runs them. */
#include "tool/calibrate/calibration.h"

#include "tool/output/output.h"
#include "tool/common/process.h"

#include "calibration/gpu.h"

#include <stdlib.h>

extern const char pm_text_probes_cu[];

enum { EXIT_NO_GPU = 3 }; /* of the probes */

static bool build_probes(pm_workshop *shop, const char *program) {
  const char *nvcc = getenv("NVCC");
  nvcc = nvcc && *nvcc ? nvcc : "nvcc";
  const char *source = pm_workshop_write(shop, "probes.cu", pm_text_probes_cu);
  if (!source)
    return false;
  const char *words[] = {nvcc, "-O2", "-std=c++17", "-arch=native", source, "-o", program, NULL};
  pm_outcome built = pm_workshop_run(shop, words);
  if (!built.started)
    pm_report(
        "cannot run %s: %s; calibrating a GPU needs the CUDA toolkit, on PATH or named by NVCC",
        nvcc, built.errors);
  else if (!built.succeeded)
    pm_report("%s could not build the probes:\n%s", nvcc, built.errors);
  return built.succeeded;
}

/* Returns what the probes print, or NULL after a report. */
static const char *run_probes(pm_workshop *shop, bool quick) {
  const char *program = pm_workshop_path(shop, "probes");
  if (!build_probes(shop, program))
    return NULL;
  const char *words[] = {program, quick ? "quick" : NULL, NULL};
  pm_outcome ran = pm_workshop_run(shop, words);
  if (ran.status == EXIT_NO_GPU)
    pm_report("there is no GPU to calibrate: %s", ran.errors);
  else if (!ran.succeeded)
    pm_report("the probes failed: %s", ran.errors);
  return ran.succeeded ? ran.output : NULL;
}

int pm_calibrate_gpu(const pm_command *command, const char *name, const char **yaml) {
  pm_arena *arena = command->arena;
  pm_error error;
  const char *given = command->machine;
  const pm_gpu *base = given ? pm_gpu_load(arena, &pm_shipped, given, &error) : NULL;
  if (given && !base)
    return PM_REJECT("--machine: %s", error.message);
  pm_workshop shop;
  if (!pm_check_output(command) || !pm_workshop_open(&shop, arena))
    return PM_EXIT_BAD_INPUT;
  const char *output = run_probes(&shop, pm_option_value(command, "quick") != NULL);
  pm_workshop_close(&shop);
  if (!output)
    return PM_EXIT_NOTHING_FOUND;
  pm_gpu *gpu = pm_fit_gpu(arena, output, base, &error);
  if (!gpu) {
    pm_report("%s", error.message);
    return PM_EXIT_NOTHING_FOUND;
  }
  gpu->name = name;
  *yaml = pm_gpu_yaml(arena, gpu);
  return PM_EXIT_DONE;
}
