/* Reads memory, and does as little with it as a compiler will let it. */
#include <stddef.h>

typedef long long words __attribute__((vector_size(64), aligned(1)));

/* Two arrays side by side, or one if y is null. */
void read_all(size_t bytes, const words *x, const words *y, words *seen)
{
    words all = {0};
    for (size_t i = 0; i < bytes / sizeof all; i++)
        all |= y ? x[i] | y[i] : x[i];
    *seen = all;
}
