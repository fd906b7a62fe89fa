/* What sb_private_matmul takes. */
#ifndef SAMEBITS_CPU_MATMUL_PLAN_H
#define SAMEBITS_CPU_MATMUL_PLAN_H

#include "matrix.h"

/* out[i, j] = Σ a[i, k]·b[j, k], for each matrix in the stacks. `format` is the fixed method's. */
typedef struct {
    sb_i64 fixed, format, matrices, rows, columns, terms;
    sb_stack out, a, b;
} sb_matmul_plan;

#endif
