/* libm_runner NAME f64|f32 ROUNDING FLUSH: calls whichever function the process has under NAME, in
   that mode, on each row of three values from standard input. For each it writes a `reply`. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_DEFAULT */

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From fp_mode.c. */
void disturb(int rounding, int flush);
unsigned long long mode_without_flags(void);

typedef struct {
    unsigned long long result, second_result;
    int error, sign;
    char invalid, divide, overflow, underflow, mode_changed;
} reply;

/* Every ABI that this runs on lets a function ignore extra arguments in registers. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
#define DEFINE_CALL(type, bits)                                                                    \
    static void call_##type(const char *name, void *function, const void *row, reply *r)           \
    {                                                                                              \
        type in[3];                                                                                \
        union {                                                                                    \
            type value;                                                                            \
            bits code;                                                                             \
        } first = {0}, second = {0};                                                               \
        type _Complex z;                                                                           \
        memcpy(&z, row, sizeof z);                                                                 \
        memcpy(in, row, sizeof in);                                                                \
        if (strstr(name, "sincos"))                                                                \
            ((void (*)(type, type *, type *))function)(in[0], &first.value, &second.value);        \
        else if (strstr(name, "cabs"))                                                             \
            first.value = ((type (*)(type _Complex))function)(z);                                  \
        else if (strstr(name, "_r"))                                                               \
            first.value = ((type (*)(type, int *))function)(in[0], &r->sign);                      \
        else                                                                                       \
            first.value = ((type (*)(type, type, type))function)(in[0], in[1], in[2]);             \
        r->result = first.code;                                                                    \
        r->second_result = second.code;                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_CALL(double, unsigned long long)
DEFINE_CALL(float, unsigned)

int main(int count, char **arguments)
{
    void *function = count == 5 ? dlsym(RTLD_DEFAULT, arguments[1]) : NULL;
    if (!function)
        return EXIT_FAILURE;
    int wide = strcmp(arguments[2], "f64") == 0;
    disturb(arguments[3][0] - '0', arguments[4][0] - '0');
    unsigned long long mode = mode_without_flags();

    double row[3];
    while (fread(row, wide ? sizeof(double) : sizeof(float), 3, stdin) == 3) {
        reply r;
        memset(&r, 0, sizeof r);
        errno = signgam = 0;
        (wide ? call_double : call_float)(arguments[1], function, row, &r);
        r.error = errno;
        r.sign += signgam;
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
