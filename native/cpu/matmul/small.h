/* A stack of small products. Each lane has one of them, so none pays for panels or surveys. */
#ifndef SAMEBITS_CPU_MATMUL_SMALL_H
#define SAMEBITS_CPU_MATMUL_SMALL_H

#include "../runtime/context.h"
#include "../runtime/isa.h"
#include "matrix.h"

bool sb_is_stack_of_small_products(const sb_matmul_plan *plan);

/* Returns false if memory ran out. */
bool sb_multiply_small_products(sb_context *context, const sb_matmul_plan *plan);

/* One output of each of `count` products, a multiple of the lanes. A factor has the first terms of
   them all, then the second terms, and so on. */
typedef struct {
    void (*find)(double *results, const double *a, const double *b, int count,
                 const sb_matmul_plan *plan);
} sb_small_product_loops;

SB_DECLARE_PER_ISA(sb_small_product_loops);

#endif
