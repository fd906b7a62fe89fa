/* Measures the singles path against its bounds. */
#include <math.h>

#include <samebits/functions.h>
#include <samebits/singles/functions.h>

#include "../../native/cpu/runtime/fp_mode.h"

enum { BLOCK = 64 };

typedef struct {
    double share; /* of its bound, that the worst error takes up */
    sb_i64 worst; /* its place */
    sb_i64 tested, decided;
} findings;

typedef void path(sb_attempt_32 *attempts, const float *x, const float *y);

#define LOAD(array) (sb_vf32) sb_load_bits((array) + i * SB_SINGLES)

#define DEFINE_PATH(name, arity)                                                                   \
    SB_OUTLINE void name##_path(sb_attempt_32 *attempts, const float *x, const float *y)           \
    {                                                                                              \
        (void)y;                                                                                   \
        for (int i = 0; i < BLOCK; i++)                                                            \
            attempts[i] = sb_##name##_32(SB_FIRST_##arity(LOAD(x), LOAD(y), ));                    \
    }

/* What the bound of atan2 rests on. A negative z stands for its size in the second half. */
SB_INLINE sb_attempt_32 sb_atan_cells_32(sb_vf32 z)
{
    sb_vf32 size = sb_abs_32(z), zero = sb_splat_32(0);
    sb_piece_32 piece = sb_in_halves_32(sb_atan_32_cells(), SB_ATAN_32_DEGREE, 1,
                                        sb_less_32(z, zero), (sb_pair_32){size, zero});
    sb_mask_32 lanes = sb_less_32(sb_splat_32(SB_TINY_32 / 2), size);
    return sb_test_piece_32(lanes & (sb_mask_32)~sb_less_32(sb_splat_32(1), size), piece);
}

SB_FUNCTIONS_IN_SINGLES(DEFINE_PATH)
DEFINE_PATH(atan_cells, 1)

#define PATH_NAME(name, arity) name##_path,

static path *const paths[] = {SB_FUNCTIONS_IN_SINGLES(PATH_NAME) atan_cells_path};

SB_INLINE sb_vf64 half_of(const sb_vf32 *x, int half)
{
    return sb_load_f32((const float *)x + half);
}

/* The error, with the rounding that the test adds, over its bound. Infinite for a wrong result. */
SB_INLINE sb_vf64 shares(const sb_attempt_32 *attempt, int half, sb_vf64 truth)
{
    const double rounding = 0x1p-24;
    sb_vf64 hi = half_of(&attempt->tested.hi, half), lo = half_of(&attempt->tested.lo, half);
    sb_vf64 value = half_of(&attempt->value, half), error = half_of(&attempt->error, half);

    /* After its test, a value may get a sign and a power of two. */
    sb_vu64 ratio = sb_bits((hi + (lo + error)) / value) + SB_FRACTION_MASK / 2;
    sb_vf64 unscaled = truth * sb_from_bits(ratio & ~SB_FRACTION_MASK);
    sb_vf64 bound = sb_abs(error);
    sb_vf64 share = (sb_abs(hi - unscaled + lo) + (sb_abs(lo) + bound) * rounding) / bound;
    share = sb_select(sb_nan_lanes(share), sb_splat(0), share);

    sb_vf32 expected;
    sb_store_f32(&expected, truth);
    sb_mask is_right = sb_none_set(sb_bits(half_of(&expected, 0)) ^ sb_bits(value), ~0ULL);
    sb_mask is_wrong =
        sb_and((sb_mask)(attempt->decided >> half), sb_or(sb_not(is_right), sb_nan_lanes(value)));
    return sb_select(is_wrong, sb_splat(INFINITY), share);
}

static void note_worst(findings *found, sb_mask lanes, sb_vf64 share, sb_i64 first)
{
    if (!sb_any(sb_and(lanes, sb_less(sb_splat(found->share), share))))
        return;
    for (int lane = 0; lane < SB_LANES; lane++) {
        if (sb_mask_lane(lanes, lane) && share[lane] > found->share) {
            found->share = share[lane];
            found->worst = first + lane;
        }
    }
}

/* `count` is a multiple of BLOCK vectors. Without `truth`, it only counts. */
void measure(int function, sb_i64 count, const float *x, const float *y, const double *truth,
             findings *found)
{
    for (sb_i64 start = 0; start < count; start += BLOCK * SB_SINGLES) {
        sb_attempt_32 attempts[BLOCK];
        const sb_fp_mode mode = sb_flush_subnormals();
        paths[function](attempts, x + start, y + start);
        sb_restore_fp_mode(mode);
        for (int i = 0; i < BLOCK * SB_SINGLES; i += SB_LANES) {
            const sb_attempt_32 *attempt = &attempts[i / SB_SINGLES];
            const int half = i % SB_SINGLES;
            const sb_mask is_nan = sb_nan_lanes(half_of(&attempt->value, half));
            const sb_mask decided = (sb_mask)(attempt->decided >> half);
            const sb_mask lanes =
                sb_or(decided, sb_and((sb_mask)(attempt->lanes >> half), sb_not(is_nan)));
            found->tested += __builtin_popcount(lanes);
            found->decided += __builtin_popcount(decided);
            if (truth) {
                sb_vf64 right = sb_from_bits(sb_load_bits(truth + start + i));
                note_worst(found, lanes, shares(attempt, half, right), start + i);
            }
        }
    }
}
