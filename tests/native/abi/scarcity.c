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

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    started++;
    return refuses() ? EAGAIN : __real_pthread_create(thread, attributes, run, argument);
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */

enum { FEW_TERMS = 64, TERMS = 400, SIDE = 4, LONG_LINE = 1 << 19, WIDE_SIDE = 512 };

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
    return sb_acc_add_product_array(&out->acc, TERMS, SB_F64, &one, 0, &one, 0);
}

/* These read backwards or repeat an item, so they need buffers, which are too long for the stack.
 */
static sb_status function(output *out)
{
    static const double zeros[TERMS];
    const double term = TERMS;
    return sb_add_array(TERMS, SB_F64, &zeros[TERMS - 1], -1, &term, 0, out, 1);
}

static sb_status exact_dot(output *out)
{
    return sb_dot(SB_EXACT, TERMS, SB_F64, &one, 0, &one, 0, SB_F64, &out->values[1]);
}

static sb_status prefix_sums(output *out)
{
    const double half = TERMS / 2.0;
    return sb_cumsum(TERMS, SB_F64, &half, 0, SB_F64, out, 1);
}

static sb_status logsumexp(output *out)
{
    return sb_reduce(SB_REDUCE_LOGSUMEXP, TERMS, SB_F64, &one, 0, SB_F64, out);
}

static sb_status softmax(output *out) { return sb_softmax(TERMS, SB_F64, &one, 0, SB_F64, out, 1); }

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

/* A call that threads share needs only its first request, for the caller's workspace. The rest are
   for speed: a helper, its workspace and its thread, at least. */
static void starve_helpers(sb_status (*call)(double *), size_t outputs, double first, double step)
{
    enum { LEAST_REQUESTS = 4 };
    double *results = (double *)new_vector(outputs, SB_F64, (layout){1, false}).allocation;
    CHECK_OK(sb_set_num_threads(2));
    bool refused = true;
    for (int request = 1; refused; request++) {
        memset(results, 0, outputs * sizeof *results);
        errno = 0;
        countdown = request;
        sb_status status = call(results);
        refused = atomic_exchange(&countdown, 0) == 0;
        CHECK(errno == 0 && (refused || request > LEAST_REQUESTS));
        CHECK(status == (request == 1 ? SB_ERROR_MEMORY : SB_OK));
        size_t right = 0;
        for (size_t i = 0; i < outputs; i++)
            right += same(results[i], status == SB_OK ? first + step * (double)i : 0);
        CHECK(right == outputs);
    }
    free(results);
}

static sb_status shared_cumsum(double *out)
{
    return sb_cumsum(LONG_LINE, SB_F64, &one, 0, SB_F64, out, 1);
}

static sb_status shared_product(double *out)
{
    return sb_matmul(SB_FIXED, WIDE_SIDE, WIDE_SIDE, FEW_TERMS, SB_F64, &one, 0, 0, &one, 0, 0,
                     SB_F64, out, WIDE_SIDE, 1);
}

/* A call with no status could not report a failure, and a short one must stay quick. */
static void check_calls_that_ask_for_nothing(void)
{
    static double values[LONG_LINE / 4 - 1];
    static float narrow[COUNT(values)];
    values[1] = narrow[1] = 2;
    countdown = 1;
    CHECK(same(sb_sum_f64(values, COUNT(values)), 2) && same(sb_sum_f32(narrow, COUNT(narrow)), 2));
    CHECK(same(sb_dot_f64(values, values, COUNT(values)), 4));
    CHECK(same(sb_dot_f32(narrow, narrow, COUNT(narrow)), 4));
    CHECK_OK(sb_exp_array(COUNT(values), SB_F64, values, 1, values, 1));
    CHECK_OK(sb_fma_array(FEW_TERMS, SB_F64, &one, 0, &one, 0, &one, 0, values, 2));
    CHECK_OK(sb_reduce(SB_REDUCE_VAR, FEW_TERMS, SB_F32, narrow, 2, SB_F64, values));
    CHECK(atomic_exchange(&countdown, 0) == 1);
}

void test_failed_allocations(void)
{
    sb_status (*calls[])(output *) = {few_bins,  many_bins, product,    fixed_dot,
                                      exact_dot, function,  prefix_sums};
    for (size_t i = 0; i < COUNT(calls); i++) {
        output out = {{one}};
        starve(calls[i], &out);
        CHECK(same(out.values[1], TERMS));
    }
    output out = {.bytes = {0}};
    starve(accumulation, &out);
    CHECK(same(sb_acc_round_f64(&out.acc), TERMS));
    starve(logsumexp, &out);
    starve(softmax, &out);
    CHECK(same(out.values[1], 1.0 / TERMS));
    starve_helpers(shared_cumsum, LONG_LINE, 1, 1);
    starve_helpers(shared_product, (size_t)WIDE_SIDE * WIDE_SIDE, FEW_TERMS, 0);
    check_calls_that_ask_for_nothing();
}
