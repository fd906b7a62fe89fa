/* Summarises the positive numbers on standard input, with the same bits on every machine. */
#include <stdio.h>
#include <stdlib.h>

#include <samebits.h>

enum { MOST_NUMBERS = 1 << 20 };

static double numbers[MOST_NUMBERS];

static void require(sb_status status)
{
    if (status != SB_OK) {
        (void)fprintf(stderr, "summary: %s\n", sb_status_message(status));
        exit(EXIT_FAILURE);
    }
}

static double reduce(sb_reducer reducer, size_t n)
{
    double result;
    require(sb_reduce(reducer, n, SB_F64, numbers, 1, SB_F64, &result));
    return result;
}

static void show(const char *name, double value) { printf("%-15s %.17g\n", name, value); }

/* Python's Accumulator.from_bytes reads these, to merge them with other machines' sums. */
static void show_unrounded_sum(size_t n)
{
    sb_acc total;
    unsigned char bytes[SB_ACC_MAX_BYTES];
    size_t size;
    require(sb_acc_init(&total));
    require(sb_acc_add_array(&total, n, SB_F64, numbers, 1));
    require(sb_acc_to_bytes(&total, bytes, sizeof bytes, &size));
    printf("%-15s ", "unrounded");
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
    printf("\n");
}

int main(void)
{
    size_t n = 0;
    for (char word[64], *end; scanf("%63s", word) == 1; n++) {
        double number = strtod(word, &end);
        if (*end || n == MOST_NUMBERS) {
            (void)fprintf(stderr, "summary: %s is no number, or one too many\n", word);
            return EXIT_FAILURE;
        }
        numbers[n] = number;
    }

    show("largest", reduce(SB_REDUCE_MAX, n));
    show("sum", sb_sum_f64(numbers, n));
    show("deviation", reduce(SB_REDUCE_STD, n));
    show_unrounded_sum(n);

    require(sb_log_array(n, SB_F64, numbers, 1, numbers, 1));
    show("geometric-mean", sb_exp_f64(reduce(SB_REDUCE_MEAN, n)));
    return EXIT_SUCCESS;
}
