/* Float32 results from the system's float64 libm, for every_float32.py. A result is trusted only if
   an error of thousands of float64 last places would not change it. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for exp10 and M_PI */

#include <math.h>
#include <stdint.h>
#include <string.h>

#define MARGIN 0x1p-40

static int is_odd(double whole) { return floor(whole / 2) != whole / 2; }

static double own_sinpi(double x)
{
    double whole = rint(x);
    if (x - whole == 0)
        return copysign(0, x);
    return sin(M_PI * (x - whole)) * (is_odd(whole) ? -1 : 1);
}

static double own_cospi(double x)
{
    double whole = rint(x);
    double distance = 0.5 - fabs(x - whole);
    return distance == 0 ? 0 : sin(M_PI * distance) * (is_odd(whole) ? -1 : 1);
}

/* Names that libm lacks. */
#define sinpi own_sinpi
#define cospi own_cospi
#define tanpi(x) (own_sinpi(x) / own_cospi(x))
#define rsqrt(x) (1 / sqrt(x))
#define sigmoid(x) (1 / (1 + exp(-(x))))
#define softplus(x) (fmax(x, 0) + log1p(exp(-fabs(x))))
#define logaddexp(x, y) (fmax(x, y) + log1p(exp(-fabs((x) - (y)))))

#if ARITY == 1
#define APPLY(x, second) ((void)(second), FUNCTION(x))
#else
#define APPLY(x, second) FUNCTION(x, second)
#endif

/* Applies FUNCTION to `count` bit patterns from `first` on, with `second` if it takes two. Lists
   the positions of the results that are in doubt, and returns how many there are. */
uint32_t estimate(uint32_t first, uint32_t count, double second, float *results, uint32_t *doubtful)
{
    uint32_t doubts = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits = first + i;
        float x;
        memcpy(&x, &bits, sizeof x);
        double y = APPLY((double)x, second);
        results[i] = isnan(y) ? NAN : (float)y;
        if (!isnan(y) && (float)(y * (1 + MARGIN)) != (float)(y * (1 - MARGIN)))
            doubtful[doubts++] = i;
    }
    return doubts;
}
