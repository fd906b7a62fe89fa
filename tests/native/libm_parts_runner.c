/* libm_parts_runner NAME SHAPE ROUNDING FLUSH: calls whichever function the process has under NAME,
   in that mode, on each row of four values from standard input. For each it writes a `reply`.
   It is compiled with -DREAL=float, double or long double. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_DEFAULT */

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef REAL
#define REAL double
#endif
typedef REAL real;
typedef REAL _Complex pair;

/* From fp_mode.c. */
void disturb(int rounding, int flush);
unsigned long long mode_without_flags(void);

typedef union {
    real parts[4];
    pair pairs[2];
} values;

typedef struct {
    values result;
    char error, invalid, divide, overflow, underflow, mode_changed;
} reply;

static void call(void *f, const char *shape, const values *in, values *out)
{
    const real *x = in->parts;
    const pair *z = in->pairs;
    if (strcmp(shape, "real") == 0)
        out->parts[0] = ((real (*)(real, real))f)(x[0], x[1]); /* it may ignore the second */
    else if (strcmp(shape, "sincos") == 0)
        ((void (*)(real, real *, real *))f)(x[0], &out->parts[0], &out->parts[1]);
    else if (strcmp(shape, "to-real") == 0)
        out->parts[0] = ((real (*)(pair))f)(z[0]);
    else if (strcmp(shape, "complex") == 0)
        out->pairs[0] = ((pair (*)(pair, pair))f)(z[0], z[1]);
    else
        out->pairs[0] = ((pair (*)(real, real, real, real))f)(x[0], x[1], x[2], x[3]);
}

int main(int count, char **arguments)
{
    void *function = count == 5 ? dlsym(RTLD_DEFAULT, arguments[1]) : NULL;
    if (!function)
        return EXIT_FAILURE;
    disturb(arguments[3][0] - '0', arguments[4][0] - '0');
    unsigned long long mode = mode_without_flags();

    values row;
    while (fread(&row, sizeof row, 1, stdin) == 1) {
        reply r;
        memset(&r, 0, sizeof r);
        errno = 0;
        call(function, arguments[2], &row, &r.result);
        r.error = (char)errno;
        int flags = fetestexcept(FE_ALL_EXCEPT);
        r.invalid = (char)!!(flags & FE_INVALID);
        r.divide = (char)!!(flags & FE_DIVBYZERO);
        r.overflow = (char)!!(flags & FE_OVERFLOW);
        r.underflow = (char)!!(flags & FE_UNDERFLOW);
        r.mode_changed = (char)(mode_without_flags() != mode);
        if (fwrite(&r, sizeof r, 1, stdout) != 1)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
