/* What a row of softmax or log_softmax shares in its last step. It is written in float64. */
#include <samebits/softmax/softmax_paths.h>

#include "fold.cuh"

struct sb_softmax_fold : sb_fold {
    sb_triple_sum sum;
    sb_vf64 m;

    SB_METHOD void start(const sb_teams &teams, sb_i64 output)
    {
        sum = sb_empty_triple_sum();
        m = teams.largest[output];
    }

    SB_METHOD void add(const sb_reduce_plan &, sb_vf64 x, sb_vf64)
    {
        sb_triple_sum_add_softmax_term(&sum, x, m);
    }

    SB_METHOD void merge(const sb_reduce_plan &, const sb_softmax_fold &later)
    {
        sb_triple_sum_merge(&sum, later.sum);
    }

    SB_METHOD sb_decision finish(const sb_reduce_plan &, const sb_teams &, sb_i64)
    {
        return sb_softmax_normaliser_fast(sum, m, SB_KERNEL_REDUCTION == SB_LOG_SOFTMAX);
    }
};

struct sb_exact_softmax_fold : sb_fold {
    sb_accumulator sum;
    sb_vf64 m;

    SB_METHOD void start(const sb_teams &teams, sb_i64 output) { m = teams.largest[output]; }

    SB_METHOD void add(const sb_reduce_plan &, sb_vf64 x, sb_vf64)
    {
        sb_accumulator_add(&sum, (double)sb_softmax_term(sb_two_sum(x, -m)));
    }

    SB_METHOD void merge(const sb_reduce_plan &, const sb_exact_softmax_fold &later)
    {
        sb_accumulator_merge(&sum, &later.sum);
    }

    SB_METHOD sb_decision finish(const sb_reduce_plan &, const sb_teams &, sb_i64)
    {
        bool logarithm = SB_KERNEL_REDUCTION == SB_LOG_SOFTMAX;
        double total = sb_softmax_exact_total(&sum, logarithm);
        return sb_decided(sb_softmax_normaliser(total, m, logarithm));
    }
};
