/* logsumexp, softmax and log_softmax over contiguous values. */
#ifndef SAMEBITS_CPU_SOFTMAX_LOOPS_H
#define SAMEBITS_CPU_SOFTMAX_LOOPS_H

#include <samebits/softmax/softmax_rough.h>

#include "../runtime/isa.h"

/* Rows up to this long get a lane each. Longer ones repay the cost of joining the lanes. */
enum { SB_SHORT_ROW = 64 };

/* One lane of an sb_exp_sum. All zeros is an empty sum. */
typedef struct {
    double peaks, hi, lo, lost;
} sb_row_sum;

/* The same for an sb_excess. */
typedef struct {
    double ones, levels[3], lost;
} sb_row_excess;

typedef struct {
    /* Short rows, one after another. Their results are still to be stored in out's format. */
    void (*short_logsumexp)(double *out, bool *undecided, const double *x, int rows, int length,
                            sb_format format);
    void (*short_softmax)(double *out, const double *x, int rows, int length, bool logarithm);

    /* A piece of a longer row, whose largest value is m. `count` is a multiple of the lanes. */
    double (*largest)(sb_logits x, int count);
    sb_row_sum (*logsumexp_terms)(sb_logits x, int count, double m);
    sb_row_sum (*softmax_terms)(double *terms, sb_logits x, int count, double m);
    double (*rough_terms)(double *terms, sb_logits x, int count, double m);
    void (*repeat_rough_terms)(double *terms, sb_logits x, int count, double m);
    void (*divide)(void *out, const double *terms, int count, double s, sb_format format);
    bool (*narrow_quotients)(void *out, sb_logits x, const double *terms, int count,
                             const sb_softmax_row *row, sb_format format);
    void (*log_softmax)(void *out, sb_logits x, int count, double m, double normaliser,
                        sb_format format);

    /* The whole of that row. Those that return false have left the rounding undecided. */
    void (*merge)(sb_row_sum *sum, const sb_row_sum *other);
    bool (*logsumexp)(const sb_row_sum *sum, double m, sb_format format, double *result);
    bool (*total)(const sb_row_sum *sum, bool logarithm, double *total);
    double (*exact_total)(sb_accumulator *sum, bool logarithm);
    double (*normaliser)(double total, double m, bool logarithm);
} sb_softmax_loops;

SB_DECLARE_PER_ISA(sb_softmax_loops);

/* The middle path of logsumexp, for results near zero. Scalar lanes do without: these are null. */
typedef struct {
    /* Takes what short_logsumexp has left. */
    void (*short_rows)(double *out, bool *undecided, const double *x, int rows, int length,
                       sb_format format);
    sb_row_excess (*terms)(sb_logits x, int count);
    void (*merge)(sb_row_excess *sum, const sb_row_excess *other);
    bool (*logsumexp)(const sb_row_excess *sum, sb_format format, double *result);
} sb_excess_loops;

SB_DECLARE_PER_ISA(sb_excess_loops);

#endif
