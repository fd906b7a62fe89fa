#include "../small.h"

#include <samebits/matmul/levelled_dot.h>
#include <samebits/sum/bounded_sum.h>

/* The terms of an output in each lane, `step` values apart. */
typedef struct {
    const double *a, *b;
    sb_i64 step, terms;
} lane_terms;

SB_INLINE sb_terms terms_at(lane_terms x, sb_i64 k)
{
    sb_vf64 a = sb_load(x.a, k * x.step, SB_FLOAT64), b = sb_load(x.b, k * x.step, SB_FLOAT64);
    return (sb_terms){a, b, a * b};
}

SB_INLINE sb_vf64 chain(lane_terms x, sb_format format)
{
    sb_vf64 sum = sb_splat(-0.0);
    for (sb_i64 k = 0; k < x.terms; k++) {
        sb_terms terms = terms_at(x, k);
        sum = sb_narrowed(sb_fma_lanes(terms.a, terms.b, sum, format), format);
    }
    return sum;
}

/* Its error is what the sums really lost, so most zeros and ties are decided. */
SB_INLINE sb_vu64 attempt(lane_terms x, int depth, sb_format format)
{
    sb_levelled_dot dot = sb_empty_levelled_dot();
    sb_vu64 not_minus_zero = sb_splat_bits(0);
    for (sb_i64 k = 0; k < x.terms; k++) {
        sb_terms terms = terms_at(x, k);
        sb_levelled_dot_take(&dot, terms.rounded, 0, depth);
        sb_levelled_dot_take(&dot, sb_fma(terms.a, terms.b, -terms.rounded), 1, depth);
        dot.error = sb_select(sb_cannot_cut(terms, true), sb_splat(SB_INFINITY), dot.error);
        not_minus_zero |= sb_bits(terms.rounded) ^ SB_SIGN_BIT;
    }
    dot.flags = sb_flag_unless(sb_none_set(not_minus_zero, ~0ULL), SB_SAW_NOT_MINUS_ZERO);
    return sb_levelled_dot_round(&dot, NULL, depth, format);
}

SB_OUTLINE double through_accumulator(lane_terms x, int lane, sb_format format)
{
    sb_bounded_sum bounded = {.included = x.terms};
    for (sb_i64 k = 0; k < x.terms; k++)
        sb_accumulator_add_product(&bounded.accumulator, x.a[k * x.step + lane],
                                   x.b[k * x.step + lane]);
    double result;
    sb_bounded_sum_round(&bounded, SB_DOT, format, &result);
    return result;
}

SB_OUTLINE sb_vf64 decide(lane_terms x, sb_format format)
{
    sb_vf64 results = sb_from_bits(attempt(x, SB_MOST_DEPTH, format));
    for (int lane = 0; lane < SB_LANES; lane++)
        if (sb_double_bits(sb_lane(results, lane)) == SB_UNDECIDED_BITS)
            results = sb_with_lane(results, lane, through_accumulator(x, lane, format));
    return results;
}

SB_INLINE void find_exact(sb_format format, double *results, lane_terms x)
{
    for (sb_i64 i = 0; i < x.step; i += SB_LANES, x.a += SB_LANES, x.b += SB_LANES) {
        sb_vu64 bits = attempt(x, sb_first_depth(format), format);
        bool is_open = SB_RARELY(sb_any(sb_undecided_lanes(bits)));
        sb_store(results, i, is_open ? decide(x, format) : sb_from_bits(bits), SB_FLOAT64);
    }
}

SB_INLINE void find_fixed(sb_format format, double *results, lane_terms x)
{
    for (sb_i64 i = 0; i < x.step; i += SB_LANES, x.a += SB_LANES, x.b += SB_LANES)
        sb_store(results, i, chain(x, format), SB_FLOAT64);
}

static void find(double *results, const double *a, const double *b, int count,
                 const sb_matmul_plan *plan)
{
    const lane_terms x = {a, b, count, plan->terms};
    if (plan->fixed && plan->format == SB_FLOAT64)
        find_fixed(SB_FLOAT64, results, x);
    else if (plan->fixed)
        find_fixed(SB_FLOAT32, results, x);
    else
        SB_FOR_FORMAT((sb_format)plan->out.origins.kind, find_exact, results, x)
}

const sb_small_product_loops SB_FOR_THIS_ISA(sb_small_product_loops) = {find};
