/* The 16-bit formats, which registers hold as bits. */
#pragma once

#include <algorithm>
#include <cmath>

#include "lanewise.hpp"

template <int FRACTION_BITS> struct Narrow {
    static constexpr int SIGN = 0x8000, UNIT = 1 << FRACTION_BITS, INFINITE = SIGN - UNIT;
    static constexpr int LEAST_EXPONENT = 1 - INFINITE / UNIT / 2; /* of a normal number */

    static double widened(u16 bits)
    {
        int size = bits & ~SIGN, binades = std::max(size / UNIT - 1, 0);
        double value = std::ldexp(size - binades * UNIT, LEAST_EXPONENT + binades - FRACTION_BITS);
        value = size < INFINITE ? value : size == INFINITE ? INFINITY : NAN;
        return bits & SIGN ? -value : value;
    }

    /* In the current rounding mode. */
    static u16 rounded(double x)
    {
        int sign = std::signbit(x) ? SIGN : 0;
        if (!std::isfinite(x))
            return x != x ? u16(any_nan(INFINITE | UNIT / 2)) : sign | INFINITE;
        int exponent = x ? std::max(std::ilogb(x), LEAST_EXPONENT) : LEAST_EXPONENT;
        int units = int(std::fabs(std::rint(std::ldexp(x, FRACTION_BITS - exponent))));
        int size = (exponent - LEAST_EXPONENT) * UNIT + units;
        bool rounds_away = std::rint(std::copysign(0.75, x)) != 0;
        return sign | std::min(size, rounds_away ? INFINITE : INFINITE - 1);
    }
};

using Half = Narrow<10>;
using Brain = Narrow<7>;
