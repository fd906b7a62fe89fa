/* A batch is taken a slab at a time. Each tier transforms those signals of the slab whose spectra
   are not yet confirmed, in more words than the tier before it. */
#include "fft.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <samebits/fft/signal.h>

#include "../runtime/dispatch.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "confirm.h"
#include "loops.h"
#include "memory.h"
#include "passes.h"
#include "slices.h"
#include "tiers.h"

enum {
    SLAB_ITEMS = 1 << 14,   /* for each thread: their words stay in its cache */
    CHUNK_VALUES = 1 << 18, /* of the steps that only read or copy */
    LONGEST_LINE = 1024,
    LONGEST_LONG_LINE = 64, /* with more than a few words */
    MOST_UNLUCKY_PARTS = 16 /* that a tier leaves open in the spectrum of noise */
};

/* Only under a rational factor can a tie be proved, which is far quicker. */
static void take_whole_root(sb_fft_plan *plan)
{
    sb_i64 root = 0;
    for (sb_i64 bit = 1LL << sb_bit_length((sb_u64)plan->divisor) / 2; bit; bit /= 2)
        root += (root + bit) * (root + bit) <= plan->divisor ? bit : 0;
    if (root * root == plan->divisor) {
        plan->divisor = root;
        plan->takes_root = false;
    }
}

int sb_private_plan_fft(sb_fft_plan *plan, int rank, const sb_i64 *lengths)
{
    plan->size = 1;
    plan->rank = 0;
    for (int axis = 0; axis < rank; axis++) {
        sb_i64 length = lengths[axis];
        if (length > 1LL << SB_FFT_LENGTH_BITS || length > (1LL << SB_FFT_SIZE_BITS) / plan->size)
            return 0;
        bool is_halved = axis == rank - 1 && plan->kind >= SB_FFT_REAL_TO_HALF;
        if (length > 1 || is_halved)
            plan->lengths[plan->rank++] = length;
        plan->size *= length;
    }
    if (!plan->rank)
        plan->lengths[plan->rank++] = 1;
    sb_i64 length = sb_fft_row_length(plan);
    plan->stored = plan->kind == SB_FFT_REAL_TO_HALF ? length / 2 + 1 : length;
    if (plan->takes_root)
        take_whole_root(plan);
    return 1;
}

typedef struct {
    sb_context *context;
    const sb_fft_plan *plan;
    sb_i64 count;
    const char *inputs;
    char *outputs;
    int most_words, words_taken;
    bool done;

    /* For one slab. */
    sb_i64 pieces; /* of a signal, each of which has a survey at first */
    sb_fft_survey *surveys;
    sb_i64 *which, *sliced;
    unsigned char *marks;
    atomic_bool *hopeless;
    void *unfolded;
    const void *signals;
    sb_fft_conjugations *conjugations;
} batch;

static sb_i64 input_values(const sb_fft_plan *plan)
{
    return plan->kind == SB_FFT_HALF_TO_REAL
               ? sb_fft_rows(plan) * (sb_fft_row_length(plan) / 2 + 1) * 2
               : sb_fft_signal_values(plan);
}

static void take_buffers(batch *b, sb_workspace *space, sb_i64 slab)
{
    const sb_fft_plan *plan = b->plan;
    sb_i64 unfolded = plan->kind == SB_FFT_HALF_TO_REAL ? slab * sb_fft_signal_values(plan) : 0;
    b->surveys = sb_take(space, slab * b->pieces * (sb_i64)sizeof *b->surveys);
    b->which = sb_take(space, slab * (sb_i64)sizeof *b->which);
    b->sliced = sb_take(space, slab * (sb_i64)sizeof *b->sliced);
    b->marks = sb_take(space, slab * sb_fft_spectrum_values(plan));
    b->hopeless = sb_take(space, slab * (sb_i64)sizeof *b->hopeless);
    b->unfolded = sb_take(space, unfolded * sb_format_bytes((sb_format)plan->signal_format));
    b->conjugations = sb_take(space, sizeof *b->conjugations);
}

static void unfold(void *job, sb_workspace space, sb_i64 start, sb_i64 end)
{
    (void)space;
    const batch *b = job;
    const sb_i64 length = sb_fft_row_length(b->plan);
    for (sb_i64 row = start / length; row * length < end; row++) {
        sb_unfold_row(b->plan, b->unfolded, b->inputs, row,
                      row * length < start ? start % length : 0,
                      sb_lesser(end - row * length, length));
    }
}

static void survey(void *job, sb_workspace space, sb_i64 start, sb_i64 end)
{
    (void)space;
    const batch *b = job;
    const sb_fft_loops *loops = SB_FOR_ISA(sb_current_isa(), sb_fft_loops);
    const sb_i64 values = sb_fft_signal_values(b->plan);
    for (sb_i64 i = start; i < end; i++) {
        sb_i64 first = i / b->pieces * values, skipped = i % b->pieces * CHUNK_VALUES;
        b->surveys[i] = loops->survey(b->signals, first + skipped,
                                      first + sb_lesser(skipped + CHUNK_VALUES, values),
                                      (sb_format)b->plan->signal_format);
    }
}

/* Returns false if the call was given up. */
static bool prepare_slab(batch *b, sb_i64 count)
{
    b->signals = b->inputs;
    if (b->plan->kind == SB_FFT_HALF_TO_REAL) {
        sb_run_chunks(b->context, unfold, b, count * b->plan->size, CHUNK_VALUES);
        b->signals = b->unfolded;
    }
    sb_run_chunks(b->context, survey, b, count * b->pieces,
                  sb_divide_up(CHUNK_VALUES, sb_fft_signal_values(b->plan)));
    if (sb_is_stopped())
        return false;
    for (sb_i64 i = 0; i < count; i++) {
        sb_fft_survey whole = {0, 0};
        for (sb_i64 piece = i * b->pieces; piece < (i + 1) * b->pieces; piece++)
            sb_merge_surveys(&whole, b->surveys[piece]);
        b->surveys[i] = whole;
        b->which[i] = i;
    }
    return true;
}

static sb_fft_taste taste_for(sb_i64 count, int words)
{
    int lanes = SB_FOR_ISA(sb_current_isa(), sb_fft_loops)->lanes;
    return (sb_fft_taste){words <= SB_FEW_WORDS ? LONGEST_LINE : LONGEST_LONG_LINE,
                          SB_FFT_LARGEST_RADIX, sb_divide_up(lanes, count)};
}

/* A bound on the parts of the signals, each over its own scale. */
static double largest_scaled_part(const sb_fft_arrays *arrays)
{
    sb_u64 fraction = 0;
    for (sb_i64 i = 0; i < arrays->count; i++)
        fraction = sb_umax(fraction, arrays->surveys[arrays->which[i]].largest & SB_FRACTION_MASK);
    return sb_double_from_bits(sb_double_bits(1) | fraction);
}

/* Each spectrum that cannot be proved right becomes hopeless. */
static bool confirm_tier(batch *b, const sb_fft_ending *ending, const sb_fft_arrays *arrays)
{
    sb_fft_arrays sliced = *arrays;
    sliced.count = 0;
    sliced.which = b->sliced;
    for (sb_i64 i = 0; i < arrays->count; i++) {
        sb_i64 transform = b->which[i];
        if (b->hopeless[transform])
            continue;
        sb_verdict verdict =
            sb_confirm_spectrum(b->plan, ending, b->conjugations, arrays, transform);
        b->hopeless[transform] = verdict == SB_SPECTRUM_OPEN;
        if (verdict == SB_SPECTRUM_RIGHT_IF_ZEROS_ARE)
            b->sliced[sliced.count++] = transform;
    }
    return !sliced.count ||
           sb_prove_zeros_by_slices(b->context, b->plan, taste_for(sliced.count, SB_FEW_WORDS),
                                    &sliced, b->hopeless);
}

/* Leaves in `which` the transforms that need another tier, and their number in `count`. */
static bool run_tier(batch *b, sb_i64 *count, int words)
{
    const sb_i64 marks = sb_fft_spectrum_values(b->plan);
    sb_fft_arrays arrays = {*count, b->which, b->signals, b->surveys, {NULL}, b->outputs, b->marks};
    for (sb_i64 i = 0; i < arrays.count; i++) {
        memset(b->marks + b->which[i] * marks, SB_MARK_DECIDED, (size_t)marks);
        atomic_init(&b->hopeless[b->which[i]], false);
    }

    b->words_taken = sb_imax(b->words_taken, words);
    sb_fft_program program;
    bool done = sb_make_program(b->context, b->plan, taste_for(*count, words), words,
                                largest_scaled_part(&arrays), &program) &&
                sb_run_passes(b->context, b->plan, &program, arrays,
                              words < b->most_words ? b->hopeless : NULL) &&
                confirm_tier(b, &program.ending, &arrays);
    sb_private_release_fft_program(&program);
    *count = 0;
    for (sb_i64 i = 0; i < arrays.count; i++)
        if (b->hopeless[b->which[i]])
            b->which[(*count)++] = b->which[i];
    return done;
}

/* Whether the last tier left too much of a spectrum open for that to be chance. */
static bool seems_smooth(const batch *b, sb_i64 transform)
{
    const unsigned char *mark = b->marks + transform * sb_fft_spectrum_values(b->plan);
    const unsigned char *end = mark + sb_fft_spectrum_values(b->plan);
    for (int i = 0; i <= MOST_UNLUCKY_PARTS; i++, mark++) {
        mark = memchr(mark, SB_MARK_OPEN, (size_t)(end - mark));
        if (!mark)
            return false;
    }
    return true;
}

/* The small outputs of smooth data are those of its rounding errors, which are noise. */
static int next_words(const batch *b, sb_i64 count, int words)
{
    int next = words < SB_FEW_WORDS ? words + 1 : words + words / 2;
    int for_smooth = sb_words_for_noise(b->plan, taste_for(count, 1),
                                        sb_precision((sb_format)b->plan->signal_format));
    return count == 1 && for_smooth > next && seems_smooth(b, b->which[0]) ? for_smooth : next;
}

static bool run_slab(batch *b, sb_i64 count)
{
    int words = (int)sb_lesser(sb_words_for_noise(b->plan, taste_for(count, 1), 0), b->most_words);
    bool done = prepare_slab(b, count) && run_tier(b, &count, words);
    while (done && count && words < b->most_words) {
        words = (int)sb_lesser(next_words(b, count, words), b->most_words);
        done = run_tier(b, &count, words);
    }
    return done;
}

static void run_batch(void *job, sb_workspace unused, sb_i64 start, sb_i64 end)
{
    (void)unused;
    batch *b = job;
    sb_i64 threads = end > 1 && end > SLAB_ITEMS / b->plan->size ? sb_private_threads() : 1;
    sb_i64 slab = sb_lesser(sb_divide_up(threads * SLAB_ITEMS, b->plan->size), end);
    b->pieces = sb_divide_up(sb_fft_signal_values(b->plan), CHUNK_VALUES);

    sb_workspace space = {0};
    take_buffers(b, &space, slab);
    double *buffers = NULL;
    void *allocation = sb_allocate_aligned(0, (sb_i64)space.used, &buffers);
    if (!allocation)
        return;
    take_buffers(b, &(sb_workspace){(char *)buffers, 0}, slab);
    b->conjugations->count = -1;

    for (b->done = true; b->done && start < end; start += slab) {
        sb_i64 count = sb_lesser(slab, end - start);
        b->done = run_slab(b, count);
        b->inputs +=
            count * input_values(b->plan) * sb_format_bytes((sb_format)b->plan->signal_format);
        b->outputs +=
            count * sb_fft_spectrum_values(b->plan) * sb_format_bytes((sb_format)b->plan->format);
    }
    free(allocation);
}

static bool run_in_context(sb_context *context, const void *argument)
{
    batch *b = *(batch *const *)argument;
    b->context = context;
    sb_run_alone(run_batch, b, b->count);
    return b->done;
}

int sb_private_fft(const sb_fft_plan *plan, sb_i64 count, const void *signals, void *spectra,
                   int most_words)
{
    int saved_errno = errno;
    batch *b = &(batch){NULL, plan, count, signals, spectra, most_words, .words_taken = 1};
    bool done = !count || sb_with_context(run_in_context, (const void *)&b);
    errno = saved_errno;
    return done ? b->words_taken : 0;
}
