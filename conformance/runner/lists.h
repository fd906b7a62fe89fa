/* Reads the lists of a vector file: bit patterns, and the generators that stand for many. */
#ifndef RUNNER_LISTS_H
#define RUNNER_LISTS_H

#include "arrays.h"

/* These give up unless all of the text is well formed. */
bit_array read_list(const char *text, const item_type *type);
uint64_t read_decimal(const char *text);
size_t read_count(const char *text);

#endif
