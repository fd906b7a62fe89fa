/* Operations along the rows or the columns of a matrix, or under a mask. The public ABI has none,
   so these pass the library the plans that the Python package would. The shapes agree. */
#ifndef RUNNER_LINES_H
#define RUNNER_LINES_H

#include <samebits/plan.h>

#include "cases.h"

sb_view flat_view(bit_array values);

/* `reduction` is an sb_reduction. */
bit_array reduce_lines(const test_case *test, int reduction, bool skip_nan);

/* `operation` is SB_LOGSUMEXP, SB_SOFTMAX or SB_LOG_SOFTMAX. */
bit_array softmax_of_lines(const test_case *test, int operation);

bit_array cumsum_of_lines(const test_case *test);

#endif
