/* Puts a case to the library. */
#ifndef RUNNER_OPERATIONS_H
#define RUNNER_OPERATIONS_H

#include "cases.h"

/* The results, which the caller frees. Gives up if the case makes no sense. */
bit_array obtain(const test_case *test);

/* Whether result i comes from item i of each argument. */
bool is_elementwise(const test_case *test);

#endif
