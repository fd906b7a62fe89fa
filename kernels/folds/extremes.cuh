/* The maximum, the minimum and the largest size. */
#include <samebits/sum/extreme.h>

#include "fold.cuh"

struct sb_extreme_fold : sb_fold {
    static constexpr bool takes_runs = true;

    sb_vf64 maximum; /* of the upright terms */

    SB_METHOD void start(const sb_teams &, sb_i64)
    {
        maximum = sb_upright(sb_gap(SB_KERNEL_REDUCTION), SB_KERNEL_REDUCTION);
    }

    SB_METHOD void add_run(const sb_reduce_plan &, const sb_term_run &given)
    {
        sb_term_run terms = given.filled(sb_gap(SB_KERNEL_REDUCTION));
        SB_UNROLL
        for (int i = 0; i < SB_TERM_RUN; i++)
            maximum = sb_maximum(maximum, sb_upright(terms.x[i], SB_KERNEL_REDUCTION));
    }

    SB_METHOD void merge(const sb_reduce_plan &, const sb_extreme_fold &later)
    {
        maximum = sb_maximum(maximum, later.maximum);
    }

    SB_METHOD sb_decision finish(const sb_reduce_plan &, const sb_teams &, sb_i64) const
    {
        return sb_decided(sb_upright(maximum, SB_KERNEL_REDUCTION));
    }
};
