/* The one list of elementwise functions. It drives the C ABI, the array loops, the CUDA kernels,
   the Python names and the conformance suite. Each has sb_NAME_fast and sb_NAME_accurate in
   elementary/. The comments become docstrings. */
#ifndef SAMEBITS_FUNCTIONS_H
#define SAMEBITS_FUNCTIONS_H

/* SB_FIRST_##arity(a, b, c) is as many of the three as a function takes. */
#define SB_FIRST_1(a, b, c) a
#define SB_FIRST_2(a, b, c) a, b
#define SB_FIRST_3(a, b, c) a, b, c

/* X(name, arity) */
#define SB_FUNCTIONS(X)                                                                            \
    X(exp, 1) /* The exponential, eˣ */                                                            \
    X(log, 1) /* The natural logarithm */                                                          \
    X(sin, 1) /* The sine of x radians */                                                          \
    X(cos, 1) /* The cosine of x radians */

#endif
