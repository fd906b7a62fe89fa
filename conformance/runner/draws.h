/* Random numbers. The public ABI has none, so this passes the library the plans that the Python
   package would. */
#ifndef RUNNER_DRAWS_H
#define RUNNER_DRAWS_H

#include <samebits/random/plan.h>

#include "cases.h"

bit_array draw_values(const test_case *test, sb_distribution distribution);
bit_array draw_permutation(const test_case *test);

#endif
