/* Sums, means, dot products and norms. */
#include <samebits/sum/moments.h>
#include <samebits/sum/triple_sum.h>

#include "fold.cuh"

/* SB_KERNEL_REDUCTION is the plan's, but that SB_SUM also serves SB_MEAN. */
struct sb_sum_fold : sb_fold {
    static constexpr bool takes_runs = true;

    sb_triple_sum sum;
    sb_i64 count;

    static SB_METHOD sb_partner partner(const sb_reduce_plan &)
    {
        return SB_KERNEL_REDUCTION == SB_DOT ? SB_FACTOR : SB_NO_PARTNER;
    }

    SB_METHOD void start(const sb_teams &, sb_i64)
    {
        sum = sb_empty_triple_sum();
        count = 0;
    }

    SB_METHOD void add_run(const sb_reduce_plan &plan, const sb_term_run &given)
    {
        sb_term_run terms = given.filled(-0.0);
        SB_UNROLL
        for (int i = 0; i < SB_TERM_RUN; i++)
            terms.x[i] = SB_KERNEL_REDUCTION == SB_NORM_1 ? sb_abs(terms.x[i]) : terms.x[i];
        if (partner(plan)) { /* all at once would take too many registers */
            const int half = SB_TERM_RUN / 2;
            sb_triple_sum_add_products(&sum, terms.x, terms.y, half);
            sb_triple_sum_add_products(&sum, terms.x + half, terms.y + half, half);
        } else if (SB_KERNEL_REDUCTION == SB_NORM_2) {
            sb_triple_sum_add_products(&sum, terms.x, terms.x, SB_TERM_RUN);
        } else {
            sb_triple_sum_add(&sum, terms.x, SB_TERM_RUN);
        }
        count += __popc(terms.kept);
    }

    /* For a prefix sum. */
    SB_METHOD void add(sb_vf64 x)
    {
        sb_triple_sum_add(&sum, &x, 1);
        count++;
    }

    SB_METHOD void merge(const sb_reduce_plan &, const sb_sum_fold &later)
    {
        sb_triple_sum_merge(&sum, later.sum);
        count += later.count;
    }

    SB_METHOD sb_decision total(sb_format format) const
    {
        return count ? sb_triple_sum_round(&sum, format) : sb_decided(0);
    }

    SB_METHOD sb_decision finish(const sb_reduce_plan &plan, const sb_teams &, sb_i64) const
    {
        bool mean = SB_KERNEL_REDUCTION == SB_SUM && plan.reduction == SB_MEAN;
        if (!mean && SB_KERNEL_REDUCTION != SB_NORM_2)
            return total(sb_out_format(plan));
        if (!count)
            return sb_decided(mean ? SB_NAN : 0);
        return sb_triple_sum_statistic(&sum, mean ? SB_MEAN : SB_NORM_2, (double)count,
                                       sb_out_format(plan));
    }
};

/* For an Accumulator, the host reads these bytes as their one member. */
struct sb_exact_sum_fold : sb_fold {
    sb_bounded_sum bounded;

    static SB_METHOD sb_partner partner(const sb_reduce_plan &plan)
    {
        return plan.reduction == SB_DOT ? SB_FACTOR : SB_NO_PARTNER;
    }

    SB_METHOD void add(const sb_reduce_plan &plan, sb_vf64 x, sb_vf64 y)
    {
        sb_add_term(&bounded.accumulator, (sb_reduction)plan.reduction,
                    (double)(plan.reduction == SB_NORM_1 ? sb_abs(x) : x), (double)y);
        bounded.included++;
    }

    SB_METHOD void merge(const sb_reduce_plan &, const sb_exact_sum_fold &later)
    {
        sb_bounded_sum_merge(&bounded, &later.bounded);
    }

    SB_METHOD sb_decision finish(const sb_reduce_plan &plan, const sb_teams &, sb_i64) const
    {
        return sb_decided(
            sb_lossless_result(&bounded, (sb_reduction)plan.reduction, sb_out_format(plan)));
    }
};
