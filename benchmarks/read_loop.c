/* Reads memory, and does as little with it as a compiler will let it. */
#include <stddef.h>

/* GCC keeps a vector that is wider than the registers in memory, which is several times as slow. */
#if defined(__AVX512F__)
enum { REGISTER_BYTES = 64 };
#elif defined(__AVX2__)
enum { REGISTER_BYTES = 32 };
#else
enum { REGISTER_BYTES = 16 };
#endif

typedef long long words __attribute__((vector_size(REGISTER_BYTES), aligned(1)));

/* Two arrays side by side, or one if y is null. */
void read_all(size_t bytes, const words *x, const words *y, words *seen)
{
    words all = {0};
    for (size_t i = 0; i < bytes / sizeof all; i++)
        all |= y ? x[i] | y[i] : x[i];
    *seen = all;
}
