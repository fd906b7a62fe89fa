/* The variance and its root. */
#include <samebits/sum/moments.h>
#include <samebits/sum/triple_sum.h>

#include "fold.cuh"

template <int PARTS> struct sb_spread_fold : sb_fold {
    static constexpr bool takes_runs = true;
    static constexpr int resident_blocks = 2 / PARTS;

    sb_triple_sum sums[PARTS], squares;
    sb_i64 count;

    static SB_METHOD sb_partner partner(const sb_reduce_plan &)
    {
        return PARTS == 2 ? SB_IMAGINARY_PART : SB_NO_PARTNER;
    }

    SB_METHOD void start(const sb_teams &, sb_i64)
    {
        sums[0] = sums[PARTS - 1] = squares = sb_empty_triple_sum();
        count = 0;
    }

    SB_METHOD void add_run(const sb_reduce_plan &, const sb_term_run &given)
    {
        sb_term_run terms = given.filled(0);
        SB_UNROLL
        for (int part = 0; part < PARTS; part++) {
            const sb_vf64 *values = part ? terms.y : terms.x;
            sb_triple_sum_add(&sums[part], values, SB_TERM_RUN);
            sb_triple_sum_add_products(&squares, values, values, SB_TERM_RUN);
        }
        count += __popc(terms.kept);
    }

    SB_METHOD void merge(const sb_reduce_plan &, const sb_spread_fold &later)
    {
        SB_UNROLL
        for (int part = 0; part < PARTS; part++)
            sb_triple_sum_merge(&sums[part], later.sums[part]);
        sb_triple_sum_merge(&squares, later.squares);
        count += later.count;
    }

    SB_METHOD sb_decision finish(const sb_reduce_plan &plan, const sb_teams &, sb_i64) const
    {
        return sb_triple_sum_variance(sums, PARTS, &squares, count, plan.ddof,
                                      plan.reduction == SB_STD, sb_out_format(plan));
    }
};

typedef sb_spread_fold<1> sb_moments_fold;
typedef sb_spread_fold<2> sb_complex_moments_fold;

struct sb_exact_moments_fold : sb_fold {
    sb_moments moments;

    SB_METHOD void add(const sb_reduce_plan &, sb_vf64 x, sb_vf64)
    {
        sb_accumulator_add(&moments.sum.accumulator, (double)x);
        sb_accumulator_add_product(&moments.squares.accumulator, (double)x, (double)x);
        moments.sum.included++;
    }

    SB_METHOD void merge(const sb_reduce_plan &, const sb_exact_moments_fold &later)
    {
        sb_bounded_sum_merge(&moments.sum, &later.moments.sum);
        sb_bounded_sum_merge(&moments.squares, &later.moments.squares);
    }

    SB_METHOD sb_decision rounded(const sb_reduce_plan &plan,
                                  const sb_bounded_sum *other_part) const
    {
        __shared__ sb_spread_room rooms[SB_KERNEL_FOLD_LANES];
        return sb_decided(sb_lossless_variance(&rooms[sb_warp_lane()], &moments, other_part,
                                               plan.ddof, plan.reduction == SB_STD,
                                               sb_out_format(plan)));
    }

    SB_METHOD sb_decision finish(const sb_reduce_plan &plan, const sb_teams &, sb_i64) const
    {
        return rounded(plan, nullptr);
    }
};

struct sb_exact_complex_moments_fold : sb_exact_moments_fold {
    sb_bounded_sum imaginary;

    static SB_METHOD sb_partner partner(const sb_reduce_plan &) { return SB_IMAGINARY_PART; }

    SB_METHOD void add(const sb_reduce_plan &plan, sb_vf64 x, sb_vf64 y)
    {
        sb_exact_moments_fold::add(plan, x, y);
        sb_accumulator_add(&imaginary.accumulator, (double)y);
        sb_accumulator_add_product(&moments.squares.accumulator, (double)y, (double)y);
    }

    SB_METHOD void merge(const sb_reduce_plan &plan, const sb_exact_complex_moments_fold &later)
    {
        sb_exact_moments_fold::merge(plan, later);
        sb_bounded_sum_merge(&imaginary, &later.imaginary);
    }

    SB_METHOD sb_decision finish(const sb_reduce_plan &plan, const sb_teams &, sb_i64) const
    {
        return rounded(plan, &imaginary);
    }
};
