/* The memory that kernels may touch. */
#pragma once

#include "warp.hpp"

/* Forgets who has touched what. */
void start_launch();
void start_block();

/* The starts of the allocations that this launch has touched, and then 0. */
const u64 *touched_allocations();
