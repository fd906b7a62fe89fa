/* The one list of elementwise functions. It drives the C ABI, the array loops, the CUDA kernels,
   the Python names and the conformance suite. The comments become docstrings. */
#ifndef SAMEBITS_FUNCTIONS_H
#define SAMEBITS_FUNCTIONS_H

/* SB_FIRST_##arity(a, b, c) is as many of the three as a function takes. */
#define SB_FIRST_1(a, b, c) a
#define SB_FIRST_2(a, b, c) a, b
#define SB_FIRST_3(a, b, c) a, b, c

/* X(name, arity) */
#define SB_FUNCTIONS(X) SB_BASIC_FUNCTIONS(X) SB_TWO_PATH_FUNCTIONS(X)

/* These are in elementary/basic.h. */
#define SB_BASIC_FUNCTIONS(X)                                                                      \
    X(add, 2)      /* x1 + x2 */                                                                   \
    X(subtract, 2) /* x1 − x2 */                                                                   \
    X(multiply, 2) /* x1 × x2 */                                                                   \
    X(divide, 2)   /* x1 ÷ x2 */                                                                   \
    X(fma, 3)      /* x1 × x2 + x3 */                                                              \
    X(sqrt, 1)     /* The square root */

/* Each of these has an sb_NAME_fast and an sb_NAME_accurate in elementary/. */
#define SB_TWO_PATH_FUNCTIONS(X)                                                                   \
    X(exp, 1) /* The exponential, eˣ */                                                            \
    X(log, 1) /* The natural logarithm */                                                          \
    X(sin, 1) /* The sine of x radians */                                                          \
    X(cos, 1) /* The cosine of x radians */

#endif
