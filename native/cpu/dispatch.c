/* Chooses the instruction set. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "loops.h"
#include "private.h"

enum { MOST_ISAS = 3 };

static _Atomic(const sb_loops *) current;

/* Best first; returns how many. The CPU tests also ask whether the system saves the registers. */
static int list_available(const sb_loops *found[MOST_ISAS])
{
    int count = 0;
#ifdef SB_HAVE_AVX2
    __builtin_cpu_init();
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        found[count++] = &sb_loops_avx512;
    if (avx2)
        found[count++] = &sb_loops_avx2;
#endif
#ifdef SB_HAVE_NEON
    found[count++] = &sb_loops_neon;
#endif
    found[count++] = &sb_loops_scalar;
    return count;
}

static const sb_loops *find_available(const char *name)
{
    const sb_loops *found[MOST_ISAS];
    int count = list_available(found);
    for (int i = 0; i < count; i++)
        if (!name || strcmp(name, found[i]->name) == 0)
            return found[i];
    return NULL;
}

/* A C call has no way to report a bad SAMEBITS_ISA, and the bits are the same, so it takes the
   best. The Python package raises an error. */
const sb_loops *sb_current_loops(void)
{
    const sb_loops *loops = atomic_load_explicit(&current, memory_order_relaxed);
    if (loops)
        return loops;
    loops = find_available(getenv("SAMEBITS_ISA"));
    if (!loops)
        loops = find_available(NULL);
    atomic_store(&current, loops);
    return loops;
}

const char *sb_private_available_isa(int index)
{
    const sb_loops *found[MOST_ISAS];
    return index >= 0 && index < list_available(found) ? found[index]->name : NULL;
}

const char *sb_private_isa(void) { return sb_current_loops()->name; }

int sb_private_use_isa(const char *name)
{
    const sb_loops *loops = find_available(name);
    if (loops)
        atomic_store(&current, loops);
    return loops != NULL;
}

const char *sb_private_compiler(void) { return SB_COMPILER; }
