/* The functions that have a singles path. steps.h says what that is. */
#ifndef SAMEBITS_SINGLES_FUNCTIONS_H
#define SAMEBITS_SINGLES_FUNCTIONS_H

#include "angles.h"
#include "cbrt.h"
#include "log.h"

/* X(name, arity) */
/* clang-format off */
#define SB_FUNCTIONS_IN_SINGLES(X)                                                                 \
    X(exp, 1) X(exp2, 1) X(exp10, 1) X(expm1, 1) X(sinh, 1) X(cosh, 1) X(sigmoid, 1)               \
    X(log, 1) X(log2, 1) X(log10, 1) X(log1p, 1) X(asinh, 1) X(acosh, 1) X(atanh, 1) X(pow, 2)     \
    X(tanh, 1) X(erf, 1) X(asin, 1) X(acos, 1) X(atan, 1) X(atan2, 2) X(cbrt, 1)
/* clang-format on */

#endif
