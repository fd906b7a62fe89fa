/* The one list of elementwise functions. It drives the C ABI, the array loops, the CUDA kernels,
   the Python names and the conformance suite. Each has sb_NAME_fast and sb_NAME_accurate in
   elementary/. The comments become docstrings. */
#ifndef SAMEBITS_FUNCTIONS_H
#define SAMEBITS_FUNCTIONS_H

#define SB_FUNCTIONS(X) \
    X(exp) /* The exponential, eˣ */ \
    X(log) /* The natural logarithm */ \
    X(sin) /* The sine of x radians */ \
    X(cos) /* The cosine of x radians */

#endif
