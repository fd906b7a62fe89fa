/* log|Γ(x)| on the lanes, from which gamma.h makes both lgamma and tgamma. The constants and the
   proofs of the bounds are in native/derive/gamma.py.

   For x > 0, one formula serves every lane: lgamma(x) = A·(log x − B) + C + W·P(t).

                        A        B   C               W          P
   x < 3/4              −1       0   0               x² − x     G(x + 1)
   3/4 ≤ x < 8          0        0   0               u² − u     G(x), with u = x − 1
   8 ≤ x (Stirling)     x − 1/2  1   (log 2π − 1)/2  1/x        x·μ(x), with t = 1/x²

   G(x) = lgamma(x)/((x − 1)·(x − 2)) leaves the zeros to W. It has a polynomial for each quarter of
   a binade, where t is the distance from the cell's centre. */
#ifndef SAMEBITS_ELEMENTARY_LOG_GAMMA_H
#define SAMEBITS_ELEMENTARY_LOG_GAMMA_H

#include "../tables/gamma.h"
#include "log.h"
#include "sinpi.h"

/* A lane's place in the tables. */
typedef struct {
    sb_vu64 row;
    sb_vf64 u, t;
} sb_gamma_cell;

SB_INLINE sb_mask sb_gamma_large_lanes(sb_vf64 x)
{
    return sb_not(sb_less(x, sb_splat(SB_GAMMA_LARGE)));
}

SB_INLINE sb_gamma_cell sb_gamma_locate(sb_vf64 x, sb_vf64 inverse)
{
    sb_gamma_cell cell;
    cell.u = sb_select(sb_less(x, sb_splat(SB_GAMMA_SMALL)), x, x - 1.0);

    /* G leaves two rows free. One is Stirling's, and one is for the x too fine to take a centre
       from. */
    sb_vf64 key = sb_min(cell.u + 1.0, sb_splat(SB_GAMMA_LARGE));
    key = sb_select(sb_less(x, sb_splat(SB_GAMMA_FINE)), sb_splat(SB_GAMMA_FINE_KEY), key);
    cell.row = sb_bits(key) >> (SB_FRACTION_BITS - SB_GAMMA_CELL_BITS);
    cell.t = sb_select(sb_gamma_large_lanes(x), inverse * inverse,
                       cell.u - sb_lookup(sb_gamma_centres(), cell.row));
    return cell;
}

/* The cell's row in one of several tables of pairs that lie end to end. */
SB_INLINE sb_pair sb_gamma_row(sb_gamma_cell cell, const double *tables, int index)
{
    return sb_lookup_pair(tables + 2 * SB_TABLE_ROWS * index, cell.row);
}

/* (c₀ + c₁t) + t²·((c₂ + c₃t) + …), from tables whose rows are two coefficients. */
SB_INLINE sb_vf64 sb_gamma_polynomial(sb_gamma_cell cell, const double *tables, int count)
{
    sb_pair c = sb_gamma_row(cell, tables, count - 1);
    sb_vf64 sum = sb_fma(c.lo, cell.t, c.hi);
    SB_UNROLL
    for (int i = count - 2; i >= 0; i--) {
        c = sb_gamma_row(cell, tables, i);
        sum = sb_fma(sum, cell.t * cell.t, sb_fma(c.lo, cell.t, c.hi));
    }
    return sum;
}

/* c + p·t, where c outweighs the product. */
SB_INLINE sb_pair sb_gamma_horner_step(sb_pair p, sb_vf64 t, sb_pair c)
{
    sb_pair sum = sb_fma_pair(p.hi, t, c.hi);
    return sb_make_pair(sum.hi, sb_fma(p.lo, t, sum.lo + c.lo));
}

/* C + W·P, where C is zero or outweighs the product. */
SB_INLINE sb_pair sb_gamma_weigh(sb_pair c, sb_pair w, sb_pair p)
{
    sb_pair sum = sb_fma_pair(w.hi, p.hi, c.hi);
    return sb_make_pair(sum.hi, sb_fma(w.hi, p.lo, sb_fma(w.lo, p.hi, sum.lo + c.lo)));
}

/* C + W·P(t). If every lane is large, a shorter P does without the tables. */
SB_INLINE sb_pair sb_gamma_rest_pair(sb_vf64 x)
{
    sb_vf64 zero = sb_splat(0);
    sb_vf64 one = sb_splat(1);
    sb_mask large = sb_gamma_large_lanes(x);
    sb_pair c = {sb_splat(SB_GAMMA_C_HI), sb_splat(SB_GAMMA_C_LO)};
    sb_pair inverse = {one / x, zero};
    inverse.lo = sb_fma(-inverse.hi, x, one) * inverse.hi;
    if (!sb_any(sb_not(large))) {
        sb_vf64 t = inverse.hi * inverse.hi;
        sb_pair first = {sb_splat(SB_GAMMA_TWELFTH_HI), sb_splat(SB_GAMMA_TWELFTH_LO)};
        sb_pair p = {sb_horner(t, sb_gamma_large_poly(), SB_GAMMA_LARGE_POLY_TERMS), zero};
        return sb_gamma_weigh(c, inverse, sb_gamma_horner_step(p, t, first));
    }

    sb_gamma_cell cell = sb_gamma_locate(x, inverse.hi);
    sb_pair p = {sb_gamma_polynomial(cell, sb_gamma_tail(), SB_GAMMA_TAIL_TABLES), zero};
    SB_UNROLL
    for (int i = SB_GAMMA_HEAD_TABLES - 1; i >= 0; i--)
        p = sb_gamma_horner_step(p, cell.t, sb_gamma_row(cell, sb_gamma_head(), i));

    /* W = u·(u − 1) */
    sb_pair less_one = sb_fast_two_sum(-one, cell.u);
    sb_pair w = sb_two_product(cell.u, less_one.hi);
    w.lo = sb_fma(cell.u, less_one.lo, w.lo);
    return sb_gamma_weigh(sb_select_pair(large, c, sb_make_pair(zero, zero)),
                          sb_select_pair(large, inverse, w), p);
}

SB_INLINE sb_vf64 sb_gamma_rest_single(sb_vf64 x)
{
    sb_mask large = sb_gamma_large_lanes(x);
    sb_vf64 c = sb_splat(SB_GAMMA_C_HI);
    sb_vf64 inverse = sb_splat(1) / x;
    if (!sb_any(sb_not(large))) {
        sb_vf64 p = sb_horner(inverse * inverse, sb_gamma_narrow_large_poly(),
                              SB_GAMMA_NARROW_LARGE_POLY_TERMS);
        return sb_fma(inverse, p, c);
    }
    sb_gamma_cell cell = sb_gamma_locate(x, inverse);
    sb_vf64 p = sb_gamma_polynomial(cell, sb_gamma_narrow(), SB_GAMMA_NARROW_TABLES);
    sb_vf64 w = sb_select(large, inverse, sb_fma(cell.u, cell.u, -cell.u));
    return sb_fma(w, p, sb_select(large, c, sb_splat(0)));
}

/* lgamma(x), for x from SB_GAMMA_TINY to 2·SB_GAMMA_HUGE. The logarithm is taken of `parts`, which
   is x before it was clamped or scaled into that range.

   For float64 it errs by less than SB_LGAMMA_ERROR·|hi|. The other formats need no clamp or scale,
   and get hi alone, within SB_LGAMMA_NARROW_MARGIN last places. */
SB_INLINE sb_pair sb_log_gamma(sb_vf64 x, sb_log_argument parts, sb_format format)
{
    sb_vf64 half = sb_splat(0.5);
    sb_mask large = sb_gamma_large_lanes(x);
    sb_mask small = sb_less(x, sb_splat(SB_GAMMA_SMALL));
    sb_pair a = sb_fast_two_sum(sb_select(large, x, sb_select(small, -half, half)), -half);
    if (format != SB_FLOAT64) {
        sb_vf64 log_x = sb_log_single(parts);
        sb_vf64 factor = sb_select(large, log_x - 1.0, log_x);
        return sb_make_pair(sb_fma(a.hi, factor, sb_gamma_rest_single(x)), sb_splat(0));
    }

    /* The logarithm is not tight, so its low part comes last. */
    sb_pair log_x = sb_log_pair(parts);
    sb_pair rest = sb_gamma_rest_pair(x);
    sb_vf64 factor = sb_select(large, log_x.hi - 1.0, log_x.hi);
    sb_pair leading = sb_two_product(a.hi, factor);
    sb_pair y = sb_fast_two_sum(leading.hi, rest.hi);
    y.lo = sb_fma(a.hi, log_x.lo, (sb_fma(a.lo, factor, leading.lo) + y.lo) + rest.lo);
    return y;
}

/* lgamma(−x) = −y − log|x·sin(πx)/π|, where y = lgamma(x) (Euler). x is at least SB_GAMMA_TINY,
   and not an integer. The terms may cancel, even until |lo| > |hi|. */
SB_INLINE sb_pair sb_log_gamma_reflect(sb_pair y, sb_vf64 x, sb_format format)
{
    sb_vf64 inverse_pi = sb_splat(SB_GAMMA_INVERSE_PI_HI);
    if (format != SB_FLOAT64) {
        sb_vf64 mirror = sb_abs(sb_sinpi_single(x) * (x * inverse_pi));
        return sb_make_pair(-y.hi - sb_log_single(sb_log_split(mirror)), y.lo);
    }

    sb_pair over_pi = sb_two_product(x, inverse_pi);
    over_pi.lo = sb_fma(x, sb_splat(SB_GAMMA_INVERSE_PI_LO), over_pi.lo);
    sb_pair mirror = sb_pair_multiply(sb_sinpi_pair(x), over_pi);

    /* log|hi + lo| = log|hi| + lo/hi */
    sb_pair log_mirror = sb_log_pair(sb_log_split(sb_abs(mirror.hi)));
    log_mirror.lo = log_mirror.lo + mirror.lo / mirror.hi;
    return sb_pair_scale(sb_pair_add(y, log_mirror), sb_splat(-1));
}

#endif
