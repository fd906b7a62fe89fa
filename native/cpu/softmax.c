/* logsumexp, softmax and log_softmax over arrays. Short rows go many at a time. A longer one is
   read in several passes, and threads share each pass if the row is very long. */
#include "softmax.h"

#include <pthread.h>

#include <samebits/reduce/logsumexp_long.h>

#include "softmax_loops.h"
#include "staging.h"
#include "threads.h"

enum { LOGSUMEXP, SOFTMAX, LOG_SOFTMAX };

/* Row j of x is its items from j·length up to (j + 1)·length. `out` has one item for each row, or
   for each item of x, and may then be x itself. python/samebits/_softmax.py packs this. */
typedef struct {
    sb_i64 operation, rows, length;
    sb_view out, where, x;
} sb_softmax_plan;

enum {
    CHUNK = 1 << 17,      /* terms; about twice the time that it takes to start and join a thread */
    ROW_COST = 8,         /* the fixed cost of a row, in terms */
    LONG_CHUNK = 1 << 10, /* CHUNK, for the second tier of logsumexp */
    LONG_STOP_INTERVAL = 128 /* terms; in the last pass, a few hundredths of a second */
};

_Static_assert(SB_BLOCK_TERMS <= SB_LOGSUMEXP_MOST_STEPS, "the error bound covers a block");

typedef struct {
    const sb_softmax_plan *plan;
    const sb_loops *loops;
    const sb_softmax_loops *softmax;
} softmax_job;

typedef union {
    sb_buffer buffer;
    double values[SB_BLOCK_TERMS];
} doubles;

/* One thread's buffers. A row that fits them is read once, and its terms are found once. */
typedef struct {
    doubles x_room, terms, results;
    const double *x; /* null, or the piece that was read last */
    sb_i64 x_start;
} workspace;

typedef struct row row;
typedef void piece_step(row *work, workspace *space, sb_piece piece);

/* The work on one row, which threads may share. */
struct row {
    const softmax_job *job;
    workspace *space; /* of the thread that owns the row */
    sb_i64 start;
    piece_step *step;
    pthread_mutex_t lock;
    double largest, normaliser;
    sb_row_sum sum;
    sb_accumulator exact_sum;
    sb_long_pass long_pass;
    sb_long_sum long_sum;
};

static bool shares_rows(const sb_softmax_plan *plan) { return plan->length >= 2LL * CHUNK; }

static sb_piece piece_of(const softmax_job *job, sb_i64 start, sb_i64 count)
{
    return sb_make_piece(job->loops, SB_FLOAT64, start, (int)count, job->loops->lanes);
}

/* What `where` leaves out is −∞. */
static const double *read_x(const softmax_job *job, workspace *space, sb_piece piece)
{
    const sb_softmax_plan *plan = job->plan;
    if (space->x && space->x_start == piece.start)
        return space->x;
    bool masked = sb_is_present(&plan->where);
    space->x_start = piece.start;
    space->x = masked ? NULL : sb_in_place(&plan->x, piece);
    if (!space->x)
        space->x = sb_read_piece(&plan->x, piece, -SB_INFINITY, &space->x_room.buffer);
    if (masked) {
        unsigned char mask[SB_BLOCK_TERMS];
        sb_read_mask(&plan->where, piece, mask);
        sb_apply_mask(&space->x_room.buffer, piece, mask, -SB_INFINITY);
    }
    return space->x;
}

/* Rounds the values to out's format. They are followed by the piece's padding. */
static void write_out(const softmax_job *job, sb_piece piece, const double *values)
{
    const sb_view *view = &job->plan->out;
    piece.format = (sb_format)view->kind;
    sb_buffer rounded;
    void *out = sb_in_place(view, piece);
    job->loops->convert(piece.padded, out ? out : &rounded, piece.format, values, SB_FLOAT64);
    if (!out)
        sb_write_piece(view, piece, NULL, &rounded);
}

static void step_through(row *work, workspace *space, sb_i64 start, sb_i64 end)
{
    for (; start < end; start += SB_BLOCK_TERMS) {
        sb_i64 count = sb_lesser(end - start, SB_BLOCK_TERMS);
        work->step(work, space, piece_of(work->job, work->start + start, count));
    }
}

static void step_through_chunk(void *context, sb_i64 start, sb_i64 end)
{
    workspace space;
    space.x = NULL;
    step_through(context, &space, start, end);
}

/* Returns false if the call has been given up, and the pass is unfinished. */
static bool run_pass(row *work, piece_step *step, sb_i64 chunk)
{
    const sb_softmax_plan *plan = work->job->plan;
    work->step = step;
    if (!shares_rows(plan)) {
        step_through(work, work->space, 0, plan->length);
        return true;
    }
    sb_run_chunks(step_through_chunk, work, plan->length, chunk);
    return !sb_is_stopped();
}

static void lock(row *work)
{
    if (shares_rows(work->job->plan))
        pthread_mutex_lock(&work->lock);
}

static void unlock(row *work)
{
    if (shares_rows(work->job->plan))
        pthread_mutex_unlock(&work->lock);
}

static void find_largest(row *work, workspace *space, sb_piece piece)
{
    double found = work->job->softmax->largest(read_x(work->job, space, piece), piece.padded);
    lock(work);
    if (found > work->largest || sb_is_nan(found))
        work->largest = found;
    unlock(work);
}

/* Finds the row's largest value, and then runs `add_terms` if that is finite. */
static bool sum_row(row *work, sb_i64 index, piece_step *add_terms)
{
    work->start = index * work->job->plan->length;
    work->largest = -SB_INFINITY;
    work->sum = (sb_row_sum){0};
    work->space->x = NULL;
    if (!run_pass(work, find_largest, 4LL * CHUNK))
        return false;
    return !sb_is_finite(work->largest) || run_pass(work, add_terms, CHUNK);
}

static void merge_sum(row *work, sb_row_sum part)
{
    lock(work);
    work->job->softmax->merge(&work->sum, &part);
    unlock(work);
}

static void add_logsumexp_terms(row *work, workspace *space, sb_piece piece)
{
    const double *x = read_x(work->job, space, piece);
    merge_sum(work, work->job->softmax->logsumexp_terms(x, piece.padded, work->largest));
}

static void add_long_terms(row *work, workspace *space, sb_piece piece)
{
    const double *x = read_x(work->job, space, piece);
    sb_long_sum part = {0};
    for (int i = 0; i < piece.count && (i % LONG_STOP_INTERVAL || !sb_is_stopped()); i++)
        sb_long_sum_add(&part, x[i], &work->long_pass);
    lock(work);
    sb_long_sum_merge(&work->long_sum, &part);
    unlock(work);
}

/* Returns false if the call has been given up. */
static bool logsumexp_row(row *work, sb_i64 index, double *result)
{
    sb_format format = (sb_format)work->job->plan->out.kind;
    if (!sum_row(work, index, add_logsumexp_terms))
        return false;
    if (work->job->softmax->logsumexp(&work->sum, work->largest, format, result))
        return true;

    work->long_pass = sb_first_long_pass(work->largest);
    do {
        work->long_sum = (sb_long_sum){0};
        if (!run_pass(work, add_long_terms, LONG_CHUNK) || sb_is_stopped())
            return false;
    } while (!sb_long_sum_round(&work->long_sum, &work->long_pass, work->largest, format, result));
    return true;
}

static void logsumexp_rows(row *work, sb_i64 first, int rows)
{
    const softmax_job *job = work->job;
    sb_i64 length = job->plan->length;
    double *results = work->space->results.values;
    bool undecided[SB_BLOCK_TERMS];
    sb_piece out = piece_of(job, first, rows);
    if (length <= SB_SHORT_ROW) {
        sb_piece piece = piece_of(job, first * length, rows * length);
        const double *x = length ? read_x(job, work->space, piece) : results;
        job->softmax->short_logsumexp(results, undecided, x, rows, (int)length,
                                      (sb_format)job->plan->out.kind);
    }
    for (int i = 0; i < rows; i++)
        if ((length > SB_SHORT_ROW || undecided[i]) && !logsumexp_row(work, first + i, results + i))
            return;
    for (int i = rows; i < out.padded; i++)
        results[i] = 0;
    write_out(job, out, results);
}

static bool fits_workspace(const sb_softmax_plan *plan) { return plan->length <= SB_BLOCK_TERMS; }

/* Whether the terms wait in `out` until their sum is known. */
static bool parks_terms(const sb_softmax_plan *plan)
{
    return plan->operation == SOFTMAX && plan->out.kind == SB_FLOAT64 && !fits_workspace(plan);
}

static sb_row_sum find_terms(const row *work, workspace *space, sb_piece piece)
{
    const double *x = read_x(work->job, space, piece);
    return work->job->softmax->softmax_terms(space->terms.values, x, piece.padded, work->largest);
}

static void add_softmax_terms(row *work, workspace *space, sb_piece piece)
{
    merge_sum(work, find_terms(work, space, piece));
    if (parks_terms(work->job->plan))
        write_out(work->job, piece, space->terms.values);
}

/* The terms again, after add_softmax_terms. */
static const double *recall_terms(const row *work, workspace *space, sb_piece piece)
{
    const sb_softmax_plan *plan = work->job->plan;
    if (parks_terms(plan)) {
        const double *parked = sb_in_place(&plan->out, piece);
        return parked ? parked : sb_read_piece(&plan->out, piece, 0, &space->terms.buffer);
    }
    if (!fits_workspace(plan))
        find_terms(work, space, piece);
    return space->terms.values;
}

static void add_terms_exactly(row *work, workspace *space, sb_piece piece)
{
    const double *terms = recall_terms(work, space, piece);
    sb_accumulator part = {0};
    for (int i = 0; i < piece.count; i++)
        sb_accumulator_add(&part, terms[i]);
    lock(work);
    sb_accumulator_merge(&work->exact_sum, &part);
    unlock(work);
}

static void write_results(row *work, workspace *space, sb_piece piece)
{
    const softmax_job *job = work->job;
    sb_format format = (sb_format)job->plan->out.kind;
    double *results = space->results.values;
    if (!sb_is_finite(work->largest)) {
        for (int i = 0; i < piece.padded; i++)
            results[i] = SB_NAN;
    } else if (job->plan->operation == LOG_SOFTMAX) {
        job->softmax->log_softmax(results, read_x(job, space, piece), piece.padded, work->largest,
                                  work->normaliser);
    } else if (format == SB_FLOAT64 || fits_workspace(job->plan)) {
        job->softmax->divide(results, recall_terms(work, space, piece), piece.padded,
                             work->normaliser);
    } else {
        job->softmax->narrow_softmax(results, read_x(job, space, piece), piece.padded,
                                     work->largest, work->normaliser, format);
    }
    write_out(job, piece, results);
}

/* Returns false if the call has been given up. */
static bool softmax_row(row *work, sb_i64 index)
{
    const sb_softmax_loops *softmax = work->job->softmax;
    bool logarithm = work->job->plan->operation == LOG_SOFTMAX;
    if (!sum_row(work, index, add_softmax_terms))
        return false;

    double total;
    if (!softmax->total(&work->sum, logarithm, &total)) {
        work->exact_sum = (sb_accumulator){0};
        if (!run_pass(work, add_terms_exactly, CHUNK))
            return false;
        total = softmax->exact_total(&work->exact_sum, logarithm);
    }
    work->normaliser = softmax->normaliser(total, work->largest, logarithm);
    return run_pass(work, write_results, CHUNK);
}

static void softmax_rows(row *work, sb_i64 first, int rows)
{
    const softmax_job *job = work->job;
    sb_i64 length = job->plan->length;
    if (length > SB_SHORT_ROW) {
        for (int i = 0; i < rows && softmax_row(work, first + i); i++)
            continue;
        return;
    }
    sb_piece piece = piece_of(job, first * length, rows * length);
    double *results = work->space->results.values;
    job->softmax->short_softmax(results, read_x(job, work->space, piece), rows, (int)length,
                                job->plan->operation == LOG_SOFTMAX);
    for (int i = piece.count; i < piece.padded; i++)
        results[i] = 0;
    write_out(job, piece, results);
}

/* Short rows fill a block, in whole vectors. */
static sb_i64 rows_at_once(const softmax_job *job)
{
    sb_i64 length = job->plan->length;
    if (length == 0 || length > SB_SHORT_ROW)
        return SB_BLOCK_TERMS;
    return SB_BLOCK_TERMS / length & -job->loops->lanes;
}

static void run_rows(void *context, sb_i64 start, sb_i64 end)
{
    workspace space;
    row work;
    work.job = context;
    work.space = &space;
    work.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

    const sb_softmax_plan *plan = work.job->plan;
    sb_i64 batch = rows_at_once(work.job);
    for (; start < end && !(shares_rows(plan) && sb_is_stopped()); start += batch) {
        int rows = (int)sb_lesser(end - start, batch);
        space.x = NULL;
        if (plan->operation == LOGSUMEXP)
            logsumexp_rows(&work, start, rows);
        else
            softmax_rows(&work, start, rows);
    }
    pthread_mutex_destroy(&work.lock);
}

void sb_private_softmax(const void *plan)
{
    sb_isa isa = sb_current_isa();
    softmax_job job = {plan, SB_FOR_ISA(isa, sb_loops), SB_FOR_ISA(isa, sb_softmax_loops)};
    sb_i64 rows = job.plan->rows;
    sb_i64 chunk = shares_rows(job.plan) ? rows : sb_divide_up(CHUNK, job.plan->length + ROW_COST);
    sb_run_chunks(run_rows, &job, rows, chunk);
}
