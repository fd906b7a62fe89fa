/* Calls that are refused memory or threads. The linker's --wrap sends the requests here. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "check.h"

static atomic_int countdown; /* the request that takes this from 1 to 0 is refused */
static atomic_int started;

int threads_started(void) { return started; }

static bool refuses(void)
{
    if (countdown <= 0 || atomic_fetch_sub(&countdown, 1) != 1)
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names */
#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters { return refuses() ? NULL : __real_##name arguments; }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    started++;
    return refuses() ? EAGAIN : __real_pthread_create(thread, attributes, run, argument);
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */

enum { TERMS = 64, SIDE = 4, LONG_LINE = 1 << 19, WIDE_SIDE = 512 };

static const double one = 1;
static const int32_t second = 1;

typedef union {
    double values[TERMS];
    sb_acc acc;
    unsigned char bytes[sizeof(sb_acc)];
} output;

static sb_status few_bins(output *out)
{
    return sb_add_at(TERMS, SB_I32, &second, 0, SB_F64, &one, 0, 2, SB_F64, out, 1);
}

static sb_status many_bins(output *out)
{
    return sb_bincount(TERMS, SB_I32, &second, 0, SB_F64, &one, 0, TERMS, SB_F64, out, 1);
}

static sb_status product(output *out)
{
    return sb_matmul(SB_EXACT, SIDE, SIDE, TERMS, SB_F64, &one, 0, 0, &one, 0, 0, SB_F64, out, SIDE,
                     1);
}

static sb_status fixed_dot(output *out)
{
    return sb_dot(SB_FIXED, TERMS, SB_F64, &one, 0, &one, 0, SB_F64, &out->values[1]);
}

static sb_status accumulation(output *out)
{
    return sb_acc_add_array(&out->acc, TERMS, SB_F64, &one, 0);
}

/* Refuses the first request, then the second, and so on until the call has all that it wants. */
static void starve(sb_status (*call)(output *), output *out)
{
    for (int request = 1;; request++) {
        output before = *out;
        countdown = request;
        errno = 0;
        sb_status status = call(out);
        bool refused = atomic_exchange(&countdown, 0) == 0;
        CHECK(errno == 0);
        CHECK(status == (refused ? SB_ERROR_MEMORY : SB_OK));
        CHECK(refused || request > 1);
        if (!refused)
            return;
        CHECK(memcmp(before.bytes, out->bytes, sizeof before.bytes) == 0);
    }
}

/* It wants memory and threads only for speed. */
static void starve_cumsum(void)
{
    vector sums = new_vector(LONG_LINE, SB_F64, (layout){1, false});
    CHECK_OK(sb_set_num_threads(2));
    for (int request = 1; request <= 2; request++) {
        double *last = (double *)item_of(sums, LONG_LINE - 1);
        *last = errno = 0;
        countdown = request;
        CHECK_OK(sb_cumsum(LONG_LINE, SB_F64, &one, 0, SB_F64, sums.data, 1));
        CHECK(countdown == 0 && errno == 0 && same(*last, LONG_LINE));
    }
    free(sums.allocation);
}

/* It asks for a workspace, a thread and that thread's workspace, and needs only the first. */
static void starve_shared_product(void)
{
    const size_t outputs = (size_t)WIDE_SIDE * WIDE_SIDE;
    vector results = new_vector(outputs, SB_F64, (layout){1, false});
    CHECK_OK(sb_set_num_threads(2));
    for (int request = 1; request <= 3; request++) {
        memset(results.data, 0, outputs * sizeof(double));
        countdown = request;
        sb_status status = sb_matmul(SB_FIXED, WIDE_SIDE, WIDE_SIDE, TERMS, SB_F64, &one, 0, 0,
                                     &one, 0, 0, SB_F64, results.data, WIDE_SIDE, 1);
        countdown = 0;
        CHECK(status == (request == 1 ? SB_ERROR_MEMORY : SB_OK));
        for (size_t i = 0; i < outputs; i++)
            CHECK(same(*(double *)item_of(results, i), status == SB_OK ? TERMS : 0));
    }
    free(results.allocation);
}

void test_failed_allocations(void)
{
    sb_status (*calls[])(output *) = {few_bins, many_bins, product, fixed_dot};
    for (size_t i = 0; i < COUNT(calls); i++) {
        output out = {{one}};
        starve(calls[i], &out);
        CHECK(same(out.values[1], TERMS));
    }
    output out = {.bytes = {0}};
    starve(accumulation, &out);
    CHECK(same(sb_acc_round_f64(&out.acc), TERMS));
    starve_cumsum();
    starve_shared_product();
}
