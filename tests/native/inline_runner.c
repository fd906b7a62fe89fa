/* inline_runner NAME f64|f32: applies a call of samebits/inline.h to each row of three values from
   standard input. It is C and C++, and includes the header in bad company. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <complex>
using namespace std;
#else
#include <complex.h>
#include <tgmath.h>
#endif

#define min(a, b) unusable
#define max(a, b) unusable

#ifdef LIBRARY_HEADER_FIRST
#include <samebits.h>
#endif
#include <samebits/inline.h>

#include <samebits.h>

enum { ROWS = 64 };

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
#define DEFINE_LOOP(name, suffix, type, expression)                                                \
    static void name##_##suffix(const void *in, void *out)                                         \
    {                                                                                              \
        for (int i = 0; i < ROWS; i++) {                                                           \
            const type *row = (const type *)in + 3 * i;                                            \
            type x = row[0], y = row[1], z = row[2];                                               \
            (void)y, (void)z;                                                                      \
            ((type *)out)[i] = expression;                                                         \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define DEFINE_FUNCTION(name, arity)                                                               \
    DEFINE_LOOP(name, f64, double, sb_##name##_f64(SB_FIRST_##arity(x, y, z)))                     \
    DEFINE_LOOP(name, f32, float, sb_##name##_f32(SB_FIRST_##arity(x, y, z)))

SB_FUNCTIONS(DEFINE_FUNCTION)

/* Each of these is x·y + z with two roundings. */
DEFINE_LOOP(our_product, f64, double, sb_multiply_f64(x, y) + z)
DEFINE_LOOP(our_product, f32, float, sb_multiply_f32(x, y) + z)
DEFINE_LOOP(our_sum, f64, double, sb_add_f64((x * y), z))
DEFINE_LOOP(our_sum, f32, float, sb_add_f32((x * y), z))
DEFINE_LOOP(both_ours, f64, double, sb_add_f64(sb_multiply_f64(x, y), z))
DEFINE_LOOP(both_ours, f32, float, sb_add_f32(sb_multiply_f32(x, y), z))

/* And this is x·y + z with one, by way of a copy and a merge. */
static const sb_acc *accumulated(double x, double y, double z)
{
    static sb_acc total;
    sb_acc first, second;
    if (sb_acc_init(&first) || sb_acc_init(&second) || sb_acc_add_product(&first, x, y) ||
        sb_acc_add(&second, z))
        abort();
    total = first;
    if (sb_acc_merge(&total, &second) || sb_acc_merge(&total, NULL) != SB_ERROR_NULL)
        abort();
    return &total;
}

DEFINE_LOOP(accumulated, f64, double, sb_acc_round_f64(accumulated(x, y, z)))
DEFINE_LOOP(accumulated, f32, float, sb_acc_round_f32(accumulated(x, y, z)))

#define ENTRY(name, arity) {#name, name##_f64, name##_f32},

static const struct {
    const char *name;
    void (*f64)(const void *, void *), (*f32)(const void *, void *);
} loops[] = {SB_FUNCTIONS(ENTRY) ENTRY(our_product, 3) ENTRY(our_sum, 3) ENTRY(both_ours, 3)
                 ENTRY(accumulated, 3)};

static int serve(void (*loop)(const void *, void *), size_t size)
{
    char *in = (char *)calloc(4 * ROWS, size);
    if (!in)
        return EXIT_FAILURE;
    char *out = in + 3 * ROWS * size;
    size_t rows;
    do {
        rows = fread(in, 3 * size, ROWS, stdin);
        loop(in, out);
    } while (fwrite(out, size, rows, stdout) == ROWS && rows == ROWS);
    free(in);
    return EXIT_SUCCESS;
}

int main(int count, char **arguments)
{
    for (size_t i = 0; count == 3 && i < sizeof loops / sizeof *loops; i++)
        if (strcmp(arguments[1], loops[i].name) == 0)
            return strcmp(arguments[2], "f64") == 0 ? serve(loops[i].f64, sizeof(double))
                                                    : serve(loops[i].f32, sizeof(float));
    return EXIT_FAILURE;
}
