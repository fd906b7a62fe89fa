/* Joins a function's two paths:

   sb_attempt sb_NAME_fast(sb_vf64 x, …, sb_format format)   takes any values of the format
   sb_wide sb_NAME_accurate(double x, …)                     takes any that the first left undecided

   SB_DEFINE_LANES(NAME, arity) makes sb_NAME_lanes(x, …, format), whose result sb_store rounds to
   the right answer.

   The commonest functions also have an sb_NAME_usual, for float64 and float32. It is sb_NAME_fast
   without its branches: what they would settle, it leaves undecided. So a loop can interleave the
   steps of several vectors. */
#ifndef SAMEBITS_ELEMENTARY_TWO_PATHS_H
#define SAMEBITS_ELEMENTARY_TWO_PATHS_H

#include "../arith/round.h"
#include "../arith/rounding_test.h"
#include "../functions.h"

/* The CPU's array loops define this first: see native/cpu/map/middle_path.h. */
#ifndef SB_TRY_MIDDLE_PATH
#define SB_TRY_MIDDLE_PATH(name, format, result, lanes, ...)
#endif

#define SB_DEFINE_LANES(name, arity)                                                               \
    SB_OUTLINE sb_vf64 sb_##name##_decide(SB_FIRST_##arity(sb_vf64 x, sb_vf64 y, sb_vf64 z),       \
                                          sb_vf64 result, sb_mask lanes, sb_format format)         \
    {                                                                                              \
        SB_TRY_MIDDLE_PATH(name, format, result, lanes, SB_FIRST_##arity(x, y, z))                 \
        for (int i = 0; i < SB_LANES; i++) {                                                       \
            if (!sb_mask_lane(lanes, i))                                                           \
                continue;                                                                          \
            sb_wide wide = sb_##name##_accurate(                                                   \
                SB_FIRST_##arity(sb_lane(x, i), sb_lane(y, i), sb_lane(z, i)));                    \
            result = sb_with_lane(result, i, sb_wide_round(wide, format));                         \
        }                                                                                          \
        return result;                                                                             \
    }                                                                                              \
                                                                                                   \
    SB_INLINE sb_vf64 sb_##name##_lanes(SB_FIRST_##arity(sb_vf64 x, sb_vf64 y, sb_vf64 z),         \
                                        sb_format format)                                          \
    {                                                                                              \
        sb_attempt attempt = sb_##name##_fast(SB_FIRST_##arity(x, y, z), format);                  \
        if (SB_RARELY(sb_any(attempt.undecided)))                                                  \
            return sb_##name##_decide(SB_FIRST_##arity(x, y, z), attempt.value, attempt.undecided, \
                                      format);                                                     \
        return attempt.value;                                                                      \
    }

#endif
