/* A survey: what one look at a block of a row, and one at a block of a column, tell of their
   products. It is taken once for each line, and serves all of that line's outputs. */
#ifndef SAMEBITS_REDUCE_SURVEY_H
#define SAMEBITS_REDUCE_SURVEY_H

#include "../sum/accumulator.h"
#include "tile.h"

enum { SB_MAP_BITS = 64, SB_MAP_WORDS = SB_TILE_TERMS / SB_MAP_BITS };

/* Squares that underflow lose far less than 2^this. */
enum { SB_LEAST_SQUARES = -800 };

/* Each lane has a line. */
typedef struct {
    sb_vf64 sum, largest; /* of the sizes; the sum is NaN if and only if a term is */
    sb_vf64 growth;       /* see sb_partial_sums_bound */
    sb_vf64 unit;         /* the terms are multiples of a power of two that is no less than this */
    sb_vu64 nonzero[SB_MAP_WORDS], signs[SB_MAP_WORDS]; /* a bit for each term */
    sb_vu64 infinite[SB_MAP_WORDS];                     /* the same, or else the sum is NaN */
} sb_survey;

SB_INLINE sb_mask sb_special_lanes(sb_vf64 sum)
{
    return sb_not(sb_less(sum, sb_splat(SB_INFINITY)));
}

SB_OUTLINE void sb_map_infinities(sb_vu64 *infinite, const char *lines, int terms)
{
    const sb_vu64 to_sign = sb_splat_bits(SB_SIGN_BIT - SB_INFINITY_BITS);
    for (sb_i64 k = 0; k < terms; k++) {
        sb_vu64 size = sb_load_bits(lines + k * SB_PANEL_BYTES) & ~SB_SIGN_BIT;
        infinite[k / SB_MAP_BITS] =
            infinite[k / SB_MAP_BITS] >> 1 | ((size + to_sign) & SB_SIGN_BIT);
    }
}

/* `lines` points into a panel of doubles. The signs of rows are recorded inverted, so that a row's
   and a column's are equal when every product is negative. */
SB_INLINE sb_survey sb_survey_lines(const char *lines, int terms, bool are_rows)
{
    sb_survey survey;
    survey.sum = survey.largest = survey.growth = sb_splat(0);
    survey.unit = sb_splat(SB_INFINITY);
    sb_vf64 squares = sb_splat(sb_power_of_two(SB_LEAST_SQUARES));
    SB_UNROLL
    for (int word = 0; word < SB_MAP_WORDS; word++) {
        sb_vu64 nonzero = sb_splat_bits(0);
        sb_vu64 signs = sb_splat_bits(0);
        for (sb_i64 k = word * SB_MAP_BITS; k < sb_lesser(terms, (word + 1) * SB_MAP_BITS); k++) {
            sb_vu64 bits = sb_load_bits(lines + k * SB_PANEL_BYTES);
            sb_vf64 size = sb_abs(sb_from_bits(bits));
            survey.sum = survey.sum + size;
            survey.largest = sb_max(size, survey.largest);
            squares = sb_fma(size, size, squares);
            survey.growth = survey.growth + squares;

            /* Clearing the lowest set bit takes away its value, or part of a power of two. One
               less than the bits of zero is a NaN, which sb_min passes over. */
            sb_vu64 below = sb_bits(size) - 1;
            sb_vf64 unit = size - sb_from_bits(sb_bits(size) & below);
            survey.unit = sb_min(sb_from_bits(sb_bits(unit) - 1), survey.unit);

            nonzero = nonzero >> 1 | (~below & SB_SIGN_BIT);
            signs = signs >> 1 | ((are_rows ? ~bits : bits) & SB_SIGN_BIT);
        }
        survey.nonzero[word] = nonzero;
        survey.signs[word] = signs;
        survey.infinite[word] = sb_splat_bits(0);
    }
    if (SB_RARELY(sb_any(sb_special_lanes(survey.sum))))
        sb_map_infinities(survey.infinite, lines, terms);
    survey.growth = sb_sqrt(survey.growth);
    return survey;
}

/* One lane of a survey. Its members are read as they are needed, since most seldom are. */
typedef struct {
    const sb_survey *lines;
    int lane;
} sb_row_survey;

/* That lane of one of the survey's members, in every lane. */
SB_INLINE sb_vu64 sb_row_bits(sb_row_survey row, const void *member)
{
    return sb_packed_splat((const sb_u64 *)member + row.lane, SB_FLOAT64);
}

SB_INLINE sb_vf64 sb_row_value(sb_row_survey row, const sb_vf64 *member)
{
    return sb_from_bits(sb_row_bits(row, member));
}

/* A bound on Σ|a·b|, but for a few hundred roundings of its own (Hölder). */
SB_INLINE sb_vf64 sb_products_bound(sb_row_survey row, const sb_survey *columns)
{
    return sb_min(sb_row_value(row, &row.lines->sum) * columns->largest,
                  sb_row_value(row, &row.lines->largest) * columns->sum);
}

/* The same for the sizes of all the partial sums of a·b, added up (Cauchy and Schwarz). A line's
   growth is the root of all the partial sums of its squares, added up. It may overflow. */
SB_INLINE sb_vf64 sb_partial_sums_bound(sb_row_survey row, const sb_survey *columns)
{
    return sb_row_value(row, &row.lines->growth) * columns->growth;
}

SB_INLINE sb_mask sb_products_have_zero_factors(sb_row_survey row, const sb_survey *columns)
{
    sb_vu64 both = sb_splat_bits(0);
    SB_UNROLL
    for (int word = 0; word < SB_MAP_WORDS; word++)
        both |= sb_row_bits(row, &row.lines->nonzero[word]) & columns->nonzero[word];
    return sb_none_set(both, ~0ULL);
}

/* −0 counts as negative. */
SB_INLINE sb_mask sb_products_are_negative(sb_row_survey row, const sb_survey *columns)
{
    sb_vu64 positive = sb_splat_bits(0);
    SB_UNROLL
    for (int word = 0; word < SB_MAP_WORDS; word++)
        positive |= sb_row_bits(row, &row.lines->signs[word]) ^ columns->signs[word];
    return sb_none_set(positive, ~0ULL);
}

SB_INLINE sb_vu64 sb_flag_unless(sb_mask lanes, int flag)
{
    return sb_select_bits(lanes, sb_splat_bits(0), sb_splat_bits((sb_u64)flag));
}

/* The accumulator's flags for the products that are not finite. */
SB_INLINE sb_vu64 sb_special_products(sb_row_survey row, const sb_survey *columns)
{
    sb_vu64 plus = sb_splat_bits(0), minus = plus, with_zero = plus;
    SB_UNROLL
    for (int word = 0; word < SB_MAP_WORDS; word++) {
        sb_vu64 infinite = sb_row_bits(row, &row.lines->infinite[word]) | columns->infinite[word];
        sb_vu64 positive = sb_row_bits(row, &row.lines->signs[word]) ^ columns->signs[word];
        plus |= infinite & positive;
        minus |= infinite & ~positive;
        with_zero |=
            infinite & ~(sb_row_bits(row, &row.lines->nonzero[word]) & columns->nonzero[word]);
    }
    sb_mask has_nan = sb_nan_lanes(sb_row_value(row, &row.lines->sum) + columns->sum);
    return sb_flag_unless(sb_none_set(plus, ~0ULL), SB_SAW_PLUS_INFINITY) |
           sb_flag_unless(sb_none_set(minus, ~0ULL), SB_SAW_MINUS_INFINITY) |
           sb_flag_unless(sb_and(sb_none_set(with_zero, ~0ULL), sb_not(has_nan)), SB_SAW_NAN);
}

#endif
