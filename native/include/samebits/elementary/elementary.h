/* sb_NAME_lanes(x, format) for every function: the fast path, then the accurate path for any lane
   that it left undecided. x holds values of `format`, and the result is ready for sb_store. */
#ifndef SAMEBITS_ELEMENTARY_ELEMENTARY_H
#define SAMEBITS_ELEMENTARY_ELEMENTARY_H

#include "../arith/convert.h"
#include "../arith/round.h"
#include "../functions.h"
#include "exp.h"
#include "log.h"
#include "sincos.h"

#define SB_DEFINE_LANES(name)                                                                      \
    SB_OUTLINE sb_vf64 sb_##name##_decide(sb_vf64 x, sb_vf64 y, sb_mask lanes, sb_format format)   \
    {                                                                                              \
        for (int i = 0; i < SB_LANES; i++)                                                         \
            if (sb_mask_lane(lanes, i))                                                            \
                y = sb_with_lane(y, i, sb_wide_round(sb_##name##_accurate(sb_lane(x, i)), format)); \
        return y;                                                                                  \
    }                                                                                              \
                                                                                                   \
    SB_INLINE sb_vf64 sb_##name##_lanes(sb_vf64 x, sb_format format)                               \
    {                                                                                              \
        sb_attempt attempt = sb_##name##_fast(x, format);                                          \
        if (SB_RARELY(sb_any(attempt.undecided)))                                                  \
            return sb_##name##_decide(x, attempt.value, attempt.undecided, format);                \
        return attempt.value;                                                                      \
    }

SB_FUNCTIONS(SB_DEFINE_LANES)

#endif
