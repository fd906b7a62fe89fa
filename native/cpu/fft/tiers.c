/* The axes are transformed in turn, first to last, each in place by one pass or more. So the work
   array ends with the digits of each index reversed, and the last pass puts them in order.

   An axis with a large prime factor is a convolution (Bluestein), in the padded array:
   2jk = (j + k)² − j² − k², so y = chirp·DFT(kernel·DFT(chirp·x)). The second transform takes the
   first one's passes backwards, each with its twiddles first, so no digits need to be moved.

   The spectrum of a real signal is its own conjugate at the opposite index. So only half of the
   first digit's values are kept, and the last pass writes two outputs for each of the others. A
   real spectrum needs half as well: each two values of the first digit share one complex line. */
#include "tiers.h"

#include "builder.h"
#include "kernel.h"
#include "tables.h"

enum {
    SHORTEST_TO_CUT = 64, /* for the sake of more lines */
    /* Of log₂ of the bound on the error, over that of a sum of the largest inputs: for the steps,
       and for those outputs of noise that are small. */
    MARGIN_BITS = 17
};

/* How one axis is transformed. */
typedef struct {
    sb_i64 length, padded; /* the second is 0 unless it is a convolution */
    sb_cut cut;
} axis_way;

static axis_way way_of(const sb_fft_plan *plan, sb_i64 axis, sb_fft_taste taste)
{
    axis_way way;
    sb_cut radices;
    way.length = plan->lengths[axis];
    way.padded = 0;
    if (!sb_find_radices(way.length, taste.largest_radix, &radices)) {
        way.padded = sb_padded_length(way.length);
        sb_find_radices(way.padded, taste.largest_radix, &radices);
    }
    bool lacks_lines =
        plan->size < way.length * taste.fewest_lines && way.length >= SHORTEST_TO_CUT;
    way.cut = sb_cut_into_passes(&radices, lacks_lines ? 2 : 1, taste.longest_line);
    return way;
}

static sb_saving saving_of(const sb_fft_plan *plan, const axis_way *first)
{
    if (sb_fft_has_real_signal(plan))
        return plan->backward ? SB_REAL_BACKWARD_SIGNAL : SB_REAL_FORWARD_SIGNAL;
    return plan->kind == SB_FFT_HALF_TO_REAL && !first->padded ? SB_REAL_SPECTRUM : SB_NO_SAVING;
}

static void add_convolution(sb_builder *b, const axis_way *way, sb_i64 target, sb_saving saving)
{
    const sb_i64 padded = way->padded;
    const int last = way->cut.count - 1;
    const sb_table *chirp = sb_hold_table(b, sb_chirp_table(b->context, way->length, b->words));
    const sb_table *kernel =
        chirp
            ? sb_hold_table(b, sb_kernel_table(b->context, way->length, padded, last + 1, b->words))
            : NULL;
    if (!kernel)
        return;

    sb_i64 spacing = padded;
    for (int i = 0; i <= last; i++) {
        sb_i64 length = way->cut.factors[i];
        spacing /= length;
        sb_add_pass(
            b, (sb_pass_shape){length, spacing, padded, SB_FFT_PADDED, padded,
                               sb_factors_by_place(i ? NULL : chirp, padded, spacing),
                               .after = i < last ? sb_twiddles(b, length, spacing)
                                                 : sb_factors_by_place(kernel, padded, spacing)});
    }
    for (int i = last; i >= 0; spacing *= way->cut.factors[i--]) {
        sb_i64 length = way->cut.factors[i];
        sb_pass_shape shape = {length,        spacing, padded,
                               SB_FFT_PADDED, padded,  .before = sb_twiddles(b, length, spacing)};
        if (!i) {
            shape.after = sb_factors_by_place(chirp, padded, spacing);
            shape.target = target;
            shape.target_span = way->length;
        }
        if (shape.target == SB_FFT_SPECTRUM) {
            b->program->ending.output_step = spacing;
            sb_add_digit(b, spacing, 1, 1, SB_NO_SAVING);
        } else if (!i) {
            shape.target_span = sb_add_digit(b, way->length, 1, 1, saving);
        }
        sb_add_pass(b, shape);
    }

    sb_i64 twos = padded & -padded;
    b->gain *= padded / twos;
    b->program->ending.exponent += kernel->exponent - (sb_bit_length((sb_u64)twos) - 1);
}

/* The digits came axis by axis, and their strides were for rows of the plan's length. */
static void order_digits(sb_fft_program *program, sb_i64 row_length)
{
    sb_fft_digit *digits = program->ending.digits;
    for (int i = 0; i < program->ending.digit_count; i++) {
        sb_fft_digit digit = digits[i];
        if (digit.weight >= row_length) {
            digit.stride =
                digit.stride / row_length * program->passes[program->pass_count - 1].source_span;
        }
        int place = i;
        for (; place && digits[place - 1].weight > digit.weight; place--)
            digits[place] = digits[place - 1];
        digits[place] = digit;
    }
}

/* Moves every factor of 2^bits from a divisor to the exponent. */
static sb_i64 without_twos(sb_i64 divisor, int bits, sb_i64 *exponent)
{
    for (; divisor % (1 << bits) == 0; --*exponent)
        divisor >>= bits;
    return divisor;
}

/* As sb_finish_output does. */
static void end_program(sb_builder *b, const sb_fft_plan *plan)
{
    sb_fft_program *program = b->program;
    sb_fft_ending *ending = &program->ending;
    order_digits(program, sb_fft_row_length(plan));
    if (program->passes[program->pass_count - 1].after->values)
        sb_bound_tidy(&b->bounds);

    sb_i64 divisor = without_twos(plan->takes_root ? 1 : plan->divisor, 1, &ending->exponent);
    sb_i64 radicand = without_twos(plan->takes_root ? plan->divisor : 1, 2, &ending->exponent);
    if (divisor * b->gain > 1 || radicand > 1) {
        const sb_table *norm =
            sb_hold_table(b, sb_norm_table(b->context, divisor * b->gain, radicand, b->words));
        if (!norm)
            return;
        ending->factor = norm->values;
        ending->exponent += norm->exponent;
        sb_bound_product(&b->bounds, norm->error);
        sb_bound_tidy(&b->bounds);
    }
    ending->error = b->bounds.error * SB_FFT_SLACK * sb_power_of_two(-sb_precision(SB_FLOAT64));
    ending->error_exponent = sb_exponent(ending->error * (double)plan->divisor) + 1 +
                             ending->exponent - sb_bits_below_first_word(b->words);
}

bool sb_make_program(sb_context *context, const sb_fft_plan *plan, sb_fft_taste taste, int words,
                     double largest, sb_fft_program *program)
{
    sb_i64 passes = 0;
    for (int axis = 0; axis < plan->rank; axis++)
        passes += 2 * way_of(plan, axis, taste).cut.count;
    sb_builder b = sb_start_program(context, program, passes, sb_bounds_of_signal(largest, words));
    b.source = SB_FFT_SIGNAL;
    b.inner = plan->size;
    for (int axis = 0; axis < plan->rank && !b.failed; axis++) {
        axis_way way = way_of(plan, axis, taste);
        b.span = way.length;
        b.inner /= way.length;
        sb_i64 target = axis == plan->rank - 1 ? SB_FFT_SPECTRUM : SB_FFT_WORK;
        sb_saving saving = axis ? SB_NO_SAVING : saving_of(plan, &way);
        if (way.padded)
            add_convolution(&b, &way, target, saving);
        else
            sb_add_plain_axis(&b, &way.cut, target, saving);
        b.outer *= b.span;
    }
    if (!b.failed && program->pass_count)
        end_program(&b, plan);
    return !b.failed;
}

typedef struct {
    sb_context *context;
    const sb_fft_plan *plan;
    const sb_fft_taste *taste;
    int words;
    sb_fft_program *program;
    bool done;
} program_job;

static void make_program(void *argument, sb_workspace space, sb_i64 start, sb_i64 end)
{
    (void)space, (void)start, (void)end;
    program_job *job = argument;
    job->done = sb_make_program(job->context, job->plan, *job->taste, job->words,
                                SB_FFT_SIGNAL_UNIT, job->program);
}

static bool make_in_context(sb_context *context, const void *argument)
{
    program_job job = *(const program_job *)argument;
    job.context = context;
    sb_run_alone(make_program, &job, 1);
    return job.done;
}

int sb_private_fft_program(const sb_fft_plan *plan, const sb_fft_taste *taste, int words,
                           sb_fft_program *program)
{
    return sb_with_context(make_in_context,
                           &(program_job){NULL, plan, taste, words, program, false});
}

/* The bound grows as the size n, and each of n outputs is about √n. A convolution's is larger by
   about the square root of its length. */
int sb_words_for_noise(const sb_fft_plan *plan, sb_fft_taste taste, int faintness)
{
    int half_bits = 3 * (sb_bit_length((sb_u64)plan->size) - 1);
    for (int axis = 0; axis < plan->rank; axis++) {
        sb_cut radices;
        if (!sb_find_radices(plan->lengths[axis], taste.largest_radix, &radices))
            half_bits += sb_bit_length((sb_u64)sb_padded_length(plan->lengths[axis])) + 2;
    }
    int needed =
        (half_bits + 1) / 2 + MARGIN_BITS + faintness + sb_precision((sb_format)plan->format);
    int words = 1;
    while (sb_precision(SB_FLOAT64) + sb_bits_below_first_word(words) < needed)
        words++;
    return words;
}

int sb_private_fft_first_words(const sb_fft_plan *plan, const sb_fft_taste *taste)
{
    return sb_words_for_noise(plan, *taste, 0);
}
