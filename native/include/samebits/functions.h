/* The one list of elementwise functions. It drives the C ABI, the array loops, the CUDA kernels
   and the Python names. Each has sb_NAME_fast and sb_NAME_accurate in elementary/. */
#ifndef SAMEBITS_FUNCTIONS_H
#define SAMEBITS_FUNCTIONS_H

#define SB_FUNCTIONS(X)                                                                            \
    X(exp)                                                                                         \
    X(log)                                                                                         \
    X(sin)                                                                                         \
    X(cos)

#endif
