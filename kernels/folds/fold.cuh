/* A fold is what a reduction knows of some of an output's terms. It has these methods:

   start(teams, output)            no terms
   add(plan, x, y)                 one more term; or add_run(plan, terms), if it `takes_runs`
   merge(plan, later)              the terms of another fold, which follow its own
   finish(plan, teams, output)     the result in out's format, which may be undecided

   An exact reduction has two folds. The first lives in registers. The second, which is "large",
   holds an exact accumulator, and runs in a later launch for the outputs that are undecided. It
   lives in shared memory, and is all zeros before it starts. */
#ifndef SAMEBITS_KERNELS_FOLDS_FOLD_CUH
#define SAMEBITS_KERNELS_FOLDS_FOLD_CUH

#include "../teams.cuh"

/* What a fold is, unless it says otherwise. */
struct sb_fold {
    static constexpr bool is_ordered = false; /* its terms must meet as in the contract's tree */
    static constexpr bool takes_runs = false;
    static constexpr int resident_blocks = 2; /* which share a multiprocessor's registers */
    static SB_METHOD sb_partner partner(const sb_reduce_plan &) { return SB_NO_PARTNER; }
    SB_METHOD void start(const sb_teams &, sb_i64) {}
};

SB_INLINE sb_format sb_out_format(const sb_reduce_plan &plan) { return (sb_format)plan.out.kind; }

template <typename Fold>
SB_INLINE void sb_add_run(Fold &fold, const sb_reduce_plan &plan, const sb_term_run &terms)
{
    if constexpr (Fold::takes_runs) {
        fold.add_run(plan, terms);
    } else {
        SB_ROLLED
        for (int i = 0; i < SB_TERM_RUN; i++)
            if (terms.kept >> i & 1)
                fold.add(plan, terms.x[i], terms.y[i]);
    }
}

#endif
