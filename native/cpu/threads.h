/* Runs work on several threads. They live for one call, so there is no pool for fork to break, and
   callers share nothing. */
#ifndef SAMEBITS_CPU_THREADS_H
#define SAMEBITS_CPU_THREADS_H

#include <samebits/base.h>

typedef void sb_task(void *context, sb_i64 start, sb_i64 end);

/* Cuts [0, count) at the multiples of `chunk`, and runs `task` once on each piece, in any order,
   in the default floating-point mode. A whole chunk should be worth starting a thread for. */
void sb_run_chunks(sb_task *task, void *context, sb_i64 count, sb_i64 chunk);

#endif
