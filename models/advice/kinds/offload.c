/* offload: the verdict of the GPU models on the whole nest, transfers included, against all the
   cores of a socket.  A verdict that came with the prediction is used as it is.  With 1 ms of
   kernels and 3 ms of transfers against 10 ms on the CPU, the speedup is 2.5. */
#include "advice/change/subject.h"

#include "gpu/offload/judge.h"

/* The GPU models are off by about this factor on kernels that they were not fitted to. */
static const double gpu_error = 1.5;

static pm_offload_verdict verdict_on(const pm_subject *subject) {
  const pm_advice_request *request = subject->request;
  const pm_prediction *prediction = subject->prediction;
  if (prediction->offload.count &&
      (!request->gpu || pm_equal(prediction->offload.at->gpu, request->gpu->name)))
    return *prediction->offload.at;
  const pm_function *function = request->studies->function;
  pm_judge judge = {function, request->machine, request->gpu, request->inputs,
                    {0},      request->studies};
  return pm_judge_nest(subject->arena, &judge, &function->nests.at[subject->position]);
}

void pm_propose_offload(const pm_subject *subject, pm_proposal *out) {
  pm_arena *arena = subject->arena;
  pm_offload_verdict verdict = verdict_on(subject);
  if (verdict.reason || !verdict.gpu || verdict.flags & PM_VERDICT_AS_WRITTEN)
    return;
  pm_text action = {.arena = arena};
  pm_text_format(&action, "run this %s on the %s", subject->prediction->outer ? "nest" : "loop",
                 verdict.gpu);
  if (verdict.block.count)
    pm_text_format(&action, " in blocks of %s threads",
                   pm_shape_text(arena, verdict.block.at, verdict.block.count));
  if (verdict.steps > 0)
    pm_text_add(&action, ", keeping its data there for all the steps");
  out->action = action.bytes;
  out->speedup = pm_offload_speedup(&verdict);
  out->least = out->speedup / gpu_error;
  out->most = out->speedup * gpu_error;
  out->scope = pm_format(arena, "than %u cores with the transfers counted", verdict.cpu_cores);
  if (verdict.conditions)
    *PM_PUSH(arena, out->conditions) = verdict.conditions;
}
