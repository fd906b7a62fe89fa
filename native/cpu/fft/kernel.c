#include "kernel.h"

#include "builder.h"
#include "passes.h"

/* The least exponent such that no item is larger than 2^that. The first words tell, nearly. */
static int size_exponent(const double *items, sb_i64 count, int words)
{
    double largest_square = 1;
    for (const double *item = items; item < items + count * 2 * words; item += 2 * words) {
        double square = item[0] * item[0] + item[1] * item[1];
        largest_square = square > largest_square ? square : largest_square;
    }
    return sb_exponent(largest_square * SB_FFT_SLACK) / 2 + 1;
}

/* In place. `error` gets the bound on that of the last words. */
static bool transform(sb_context *context, sb_table *chirp, int passes, double *error)
{
    sb_cut radices;
    sb_find_radices(chirp->key.count, SB_FFT_LARGEST_RADIX, &radices);
    sb_cut cut = sb_deal_radices(&radices, passes);
    sb_fft_program program;
    sb_builder b =
        sb_start_program(context, &program, passes, sb_bounds_of_factors((int)chirp->key.words));
    b.source = SB_FFT_WORK;
    b.span = chirp->key.count;
    b.inner = 1;
    sb_add_plain_axis(&b, &cut, SB_FFT_WORK, SB_NO_SAVING);
    *error = b.bounds.error * SB_FFT_SLACK;

    const sb_i64 first_transform = 0;
    sb_fft_arrays arrays = {1, &first_transform, .words = {chirp->values}};
    bool done = !b.failed && sb_run_passes(context, NULL, &program, arrays, NULL);
    sb_private_release_fft_program(&program);
    return done;
}

sb_table *sb_kernel_table(sb_context *context, sb_i64 length, sb_i64 padded, int passes, int words)
{
    sb_table *table;
    if (!sb_must_fill(&table, (sb_table_key){SB_KERNEL_TABLE, words, padded, length, passes}))
        return table;
    const int more_words = words + SB_FFT_KERNEL_GUARD;
    sb_table *chirp = sb_kernel_chirp(context, length, padded, more_words);
    double error = 0;
    bool done = chirp && transform(context, chirp, passes, &error);
    if (done) {
        int exponent = size_exponent(chirp->values, padded, more_words);
        int gained_bits = sb_bits_below_first_word(more_words) - sb_bits_below_first_word(words);
        table->exponent = exponent;
        table->error = error * sb_power_of_two(-gained_bits - exponent);
        done = sb_narrow_table(context, table, chirp);
    }
    sb_release_table(chirp);
    return sb_finish_table(table, done);
}
