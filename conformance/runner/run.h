/* Runs the suite once, as the library is now set up, and compares the bits. */
#ifndef RUNNER_RUN_H
#define RUNNER_RUN_H

#include "sha256.h"
#include "suite.h"

typedef struct {
    size_t results, failures;
    digest digest; /* of the results that were obtained */
} outcome;

/* Prints the first few failures as it meets them. */
outcome run_suite(const suite *vectors);

#endif
