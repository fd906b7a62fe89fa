/* Reductions with an output in each lane, for terms that are few or far apart, or that lie in
   lines of moderate length. Threads share out the outputs. */
#include "columns.h"

#include <string.h>

#include "../runtime/dispatch.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "loops.h"
#include "outputs.h"
#include "scaling.h"

enum {
    LEAST_OUTPUTS = 8,
    SHORT_TERMS = 128, /* copying this many to columns costs about as much as a lone output does */
    SHORT_DIVIDED_TERMS = 512,          /* the same where that output takes a long division */
    COLUMN_COST = 16,                   /* in terms */
    SHORTEST_LINE = 20,                 /* fewer terms are faster copied to columns */
    LONGEST_LINE = 8 * SB_BLOCK_TERMS,  /* beside more, the cost of a lone output is slight */
    COPIED_LINE_TERMS = SB_BLOCK_TERMS, /* the longest line that repays a copy */
    STRIP_COLUMNS = 1024,
    FORESEEN_BYTES = 3072, /* the hardware prefetches a row this long better than we do */
    COPIED_COLUMNS = SB_BLOCK_TERMS / SB_BATCH_ROWS, /* a batch of them is as large as a block */
    SUBTREE_ROOM = 8 * STRIP_COLUMNS,
    DOUBT_SHARE = 16, /* one column on its own costs about as much as this many in a strip */
    BATCHES_BETWEEN_QUESTIONS = 256
};

/* An input as a matrix: where each row starts, and the columns of the first row. */
typedef struct {
    sb_view rows, columns;
} matrix;

typedef struct {
    const sb_reduce_plan *plan;
    const sb_loops *loops;
    const sb_column_loops *column_loops;
    matrix x, y, where;
    bool in_lines;
    int copied_lines; /* how many are copied at once; 0 if they are read in place */
    int widest;       /* strip, with its padding */
} column_job;

typedef struct {
    void *columns, *imaginary_columns;
    double *subtrees, *results, *maxima;
    int *undecided;
    char *x_copies, *y_copies; /* a batch of each */
    unsigned char *masks;
    sb_output_buffers listed;
} column_buffers;

/* Of a fixed reduction: how many subtrees a column may have to hold at once. */
static int count_heights(const sb_reduce_plan *plan)
{
    return sb_bit_length((sb_u64)sb_divide_up(plan->terms, SB_BATCH_ROWS));
}

static sb_i64 copied_row_bytes(const column_job *job)
{
    return sb_lesser(job->widest, COPIED_COLUMNS) * (sb_i64)sizeof(double);
}

static column_buffers take_buffers(sb_workspace *space, const column_job *job)
{
    const sb_reduce_plan *plan = job->plan;
    sb_i64 width = job->widest;
    sb_i64 subtrees = sb_is_fixed((sb_reduction)plan->reduction) ? count_heights(plan) * width : 0;
    sb_i64 line_bytes = job->copied_lines * plan->terms * (sb_i64)sizeof(double);
    sb_i64 row_bytes = SB_BATCH_ROWS * copied_row_bytes(job);
    sb_i64 batch_bytes = line_bytes > row_bytes ? line_bytes : row_bytes;
    column_buffers buffers;
    buffers.columns = sb_take(space, width * SB_COLUMN_BYTES);
    buffers.imaginary_columns = sb_take(space, plan->complex_terms ? width * SB_COLUMN_BYTES : 0);
    buffers.subtrees = sb_take(space, sb_lesser(subtrees, SUBTREE_ROOM) * (sb_i64)sizeof(double));
    buffers.results = sb_take(space, width * (sb_i64)sizeof(double));
    buffers.maxima = sb_take(space, width * (sb_i64)sizeof(double));
    buffers.undecided = sb_take(space, width * (sb_i64)sizeof(int));
    buffers.x_copies = sb_take(space, batch_bytes);
    buffers.y_copies = sb_take(space, sb_is_present(&plan->y) ? batch_bytes : 0);
    buffers.masks = sb_take(space, sb_is_present(&plan->where) ? SB_BATCH_ROWS * width : 0);
    buffers.listed = sb_take_output_buffers(space, plan);
    return buffers;
}

static void append_axis(sb_view *view, sb_i64 length, sb_i64 stride)
{
    view->axes[view->rank++] = (sb_axis){length, stride};
}

/* One axis of the view may run on from the terms into the outputs. */
static void split_view(matrix *split, const sb_view *view, sb_i64 terms)
{
    memcpy(&split->rows, view, offsetof(sb_view, rank));
    memcpy(&split->columns, view, offsetof(sb_view, rank));
    split->rows.rank = split->columns.rank = 0;
    for (int i = 0; i < view->rank; i++) {
        sb_axis axis = view->axes[i];
        sb_i64 taken = sb_lesser(axis.length, terms);
        if (taken > 1 || i == 0)
            append_axis(&split->rows, taken, axis.stride);
        if (taken < axis.length)
            append_axis(&split->columns, axis.length / taken, axis.stride * taken);
        terms /= taken;
    }
}

/* Reads the rows of one strip of a matrix. */
typedef struct {
    const matrix *source;
    sb_view row;
    const char *in_place; /* the first row's piece, if it needs no copy */
    char *copies;
} row_reader;

static void start_reading(row_reader *reader, const matrix *source, sb_piece piece, char *copies,
                          bool must_copy)
{
    reader->copies = copies;
    reader->source = source;
    reader->row = source->columns;
    reader->in_place =
        sb_is_present(&reader->row) && !must_copy ? sb_in_place(&reader->row, piece) : NULL;
}

static void read_rows(row_reader *reader, sb_piece piece, sb_i64 first, int count,
                      const void **rows)
{
    const sb_view *starts = &reader->source->rows;
    sb_i64 row_bytes = piece.padded * (sb_i64)sizeof(double);
    for (int i = 0; i < count && sb_is_present(starts); i++) {
        reader->row.address = (size_t)sb_item_address(starts, first + i);
        reader->row.alterations[0] = reader->row.alterations[1] =
            starts->alterations[(first + i) & 1];
        if (reader->in_place)
            rows[i] = reader->in_place + (sb_i64)(reader->row.address - starts->address);
        else
            rows[i] = sb_read_piece(&reader->row, piece, 0, reader->copies + i * row_bytes);
    }
}

static void add_rows(const column_job *job, const column_buffers *buffers, sb_strip *strip,
                     sb_piece piece)
{
    strip->width = piece.padded;
    job->column_loops->start(strip);
    row_reader x;
    row_reader y;
    bool takes_nans = job->plan->skip_nan == SB_SKIP_EITHER_NAN;
    start_reading(&x, &job->x, piece, buffers->x_copies, takes_nans);
    start_reading(&y, &job->y, piece, buffers->y_copies, false);
    sb_view where = job->where.columns;
    if (sb_is_present(&where))
        memset(buffers->masks, 0, SB_BATCH_ROWS * (size_t)piece.padded);

    const bool prefetches =
        x.in_place && piece.count * sb_format_bytes(piece.format) < FORESEEN_BYTES;
    sb_batch batch = {0};
    for (sb_i64 first = 0; first < job->plan->terms; first += SB_BATCH_ROWS) {
        if ((strip->batches + 1) % BATCHES_BETWEEN_QUESTIONS == 0 && sb_is_stopped())
            return;
        batch.rows = (int)sb_lesser(job->plan->terms - first, SB_BATCH_ROWS);
        bool more = prefetches && first + 2LL * SB_BATCH_ROWS <= job->plan->terms;
        batch.ahead = more ? SB_BATCH_ROWS * job->x.rows.axes[0].stride : 0;
        read_rows(&x, piece, first, batch.rows, batch.x);
        read_rows(&y, piece, first, batch.rows, batch.y);
        for (int i = 0; i < batch.rows && takes_nans; i++)
            job->loops->staging->copy_nans((void *)batch.x[i], batch.y[i], piece.padded,
                                           piece.format);
        for (int i = 0; i < batch.rows && sb_is_present(&where); i++) {
            where.address = (size_t)sb_item_address(&job->where.rows, first + i);
            unsigned char *mask = buffers->masks + (sb_i64)i * piece.padded;
            sb_read_mask(&where, piece, mask);
            batch.where[i] = mask;
        }
        job->column_loops->add(strip, &batch);
    }
}

static void add_imaginary_rows(const column_job *job, const column_buffers *buffers, sb_strip strip,
                               sb_piece piece)
{
    strip.columns = strip.imaginary_columns;
    piece.start += job->plan->outputs;
    add_rows(job, buffers, &strip, piece);
}

/* The first strip of the outputs [start, end): a wide one if its rows need no copy. */
static sb_piece first_strip(const column_job *job, sb_i64 start, sb_i64 end)
{
    const sb_reduce_plan *plan = job->plan;
    sb_format format = (sb_format)plan->format;
    int lanes = job->loops->lanes;
    int most = STRIP_COLUMNS;
    if (sb_is_fixed((sb_reduction)plan->reduction))
        most = (int)sb_lesser(most, SUBTREE_ROOM / count_heights(plan) & -lanes);
    sb_i64 count = sb_lesser(end - start, most);

    sb_i64 run = sb_lesser(count, sb_run_length(&job->x.columns, start));
    sb_piece piece = sb_make_piece(job->loops, format, start, (int)run & -lanes, lanes);
    if (piece.count && plan->skip_nan != SB_SKIP_EITHER_NAN &&
        sb_in_place(&job->x.columns, piece) &&
        (!sb_is_present(&plan->y) || sb_in_place(&job->y.columns, piece)))
        return piece;
    return sb_make_piece(job->loops, format, start, (int)sb_lesser(count, COPIED_COLUMNS), lanes);
}

/* Starts a strip with the first of the outputs [start, end), as many as are evenly spaced. */
static sb_piece add_lines(const column_job *job, sb_strip *strip, sb_i64 start, sb_i64 end)
{
    const sb_view *x = &job->x.columns;
    const sb_view *y = sb_is_present(&job->plan->y) ? &job->y.columns : x;
    sb_i64 run = sb_lesser(sb_run_length(x, start), sb_run_length(y, start));
    sb_lines lines = {.x = sb_item_address(x, start),
                      .y = sb_item_address(y, start),
                      .x_step = x->axes[0].stride,
                      .y_step = y->axes[0].stride,
                      .count = (int)sb_lesser(sb_lesser(end - start, run), STRIP_COLUMNS),
                      .terms = (int)job->plan->terms};
    sb_piece piece =
        sb_make_piece(job->loops, strip->format, start, lines.count, job->loops->lanes);
    strip->width = piece.padded;
    job->column_loops->start(strip);
    job->column_loops->add_lines(strip, &lines);
    return piece;
}

/* The same for lines that may need a copy. */
static sb_piece add_copied_lines(const column_job *job, const column_buffers *buffers,
                                 sb_strip *strip, sb_i64 start, sb_i64 end)
{
    const sb_reduce_plan *plan = job->plan;
    int lanes = job->loops->lanes;
    sb_piece piece = sb_make_piece(job->loops, strip->format, start,
                                   (int)sb_lesser(end - start, STRIP_COLUMNS), lanes);
    strip->width = piece.padded;
    job->column_loops->start(strip);

    sb_strip rest = *strip;
    sb_lines lines = {.terms = (int)plan->terms};
    lines.x_step = lines.y_step = plan->terms * sb_format_bytes(strip->format);
    for (sb_i64 done = 0; done < piece.count; done += lines.count) {
        lines.count = (int)sb_lesser(piece.count - done, job->copied_lines);
        sb_piece terms = sb_make_piece(job->loops, strip->format, (start + done) * plan->terms,
                                       lines.count * lines.terms, lanes);
        lines.x = sb_in_place(&plan->x, terms);
        if (!lines.x)
            lines.x = sb_read_piece(&plan->x, terms, 0, buffers->x_copies);
        lines.y = sb_is_present(&plan->y) ? sb_read_piece(&plan->y, terms, 0, buffers->y_copies)
                                          : lines.x;
        rest.columns = (char *)strip->columns + done * SB_COLUMN_BYTES;
        job->column_loops->add_lines(&rest, &lines);
    }
    return piece;
}

/* Starts a strip with the first of the outputs [start, end), and gives it all of its terms. */
static sb_piece add_strip(const column_job *job, const column_buffers *buffers, sb_strip *strip,
                          sb_i64 start, sb_i64 end)
{
    if (job->copied_lines)
        return add_copied_lines(job, buffers, strip, start, end);
    if (job->in_lines)
        return add_lines(job, strip, start, end);
    sb_piece piece = first_strip(job, start, end);
    add_rows(job, buffers, strip, piece);
    if (job->plan->complex_terms)
        add_imaginary_rows(job, buffers, *strip, piece);
    return piece;
}

/* Returns the number of results that it lists as undecided. */
static int finish_strip(const column_job *job, const column_buffers *buffers, const sb_strip *strip,
                        sb_piece piece)
{
    int doubts = job->column_loops->finish(strip, job->plan->ddof, buffers->results,
                                           (sb_format)job->plan->out.kind, buffers->undecided);
    while (doubts && buffers->undecided[doubts - 1] >= piece.count)
        doubts--;
    return doubts;
}

/* Of the sizes. One is NaN where a term is. */
static void find_maxima(const column_job *job, const column_buffers *buffers, sb_strip strip,
                        sb_piece piece)
{
    strip.reduction = SB_NORM_MAX;
    add_rows(job, buffers, &strip, piece);
    job->column_loops->finish(&strip, 0, buffers->maxima, SB_FLOAT64, NULL);
}

static int reduce_scaled(const column_job *job, const column_buffers *buffers, sb_strip strip,
                         sb_piece piece)
{
    strip.largest = buffers->maxima;
    add_rows(job, buffers, &strip, piece);
    return finish_strip(job, buffers, &strip, piece);
}

/* A NaN term makes its result NaN. Takes those off the list, and returns how many doubts are left.
 */
static int settle_nans(const column_job *job, const column_buffers *buffers, int doubts)
{
    int *undecided = buffers->undecided;
    int left = 0;
    for (int i = 0; i < doubts; i++) {
        if (sb_is_nan(buffers->maxima[undecided[i]]))
            sb_store(buffers->results, undecided[i], SB_NAN, (sb_format)job->plan->out.kind);
        else
            undecided[left++] = undecided[i];
    }
    return left;
}

/* The first strip of the outputs [start, end). It returns how many results it lists as undecided.
 */
static int reduce_strip(const column_job *job, const column_buffers *buffers, sb_piece *piece,
                        sb_i64 start, sb_i64 end)
{
    const sb_reduce_plan *plan = job->plan;
    sb_strip strip = {.reduction = (sb_reduction)plan->reduction,
                      .format = (sb_format)plan->format,
                      .skip_nan = plan->skip_nan != 0,
                      .columns = buffers->columns,
                      .imaginary_columns = plan->complex_terms ? buffers->imaginary_columns : NULL,
                      .subtrees = buffers->subtrees};
    if (sb_seems_to_need_scaling(plan, job->in_lines, start, end)) {
        *piece = first_strip(job, start, end);
        find_maxima(job, buffers, strip, *piece);
        return settle_nans(job, buffers, reduce_scaled(job, buffers, strip, *piece));
    }

    *piece = add_strip(job, buffers, &strip, start, end);
    int doubts = finish_strip(job, buffers, &strip, *piece);
    if (job->in_lines || doubts * DOUBT_SHARE <= piece->count)
        return doubts;
    find_maxima(job, buffers, strip, *piece);
    doubts = settle_nans(job, buffers, doubts);
    if (doubts * DOUBT_SHARE <= piece->count || !sb_may_gain_from_scaling(plan))
        return doubts;
    return settle_nans(job, buffers, reduce_scaled(job, buffers, strip, *piece));
}

static void reduce_strips(void *argument, sb_workspace space, sb_i64 start, sb_i64 end)
{
    const column_job *job = argument;
    const sb_reduce_plan *plan = job->plan;
    column_buffers buffers = take_buffers(&space, job);
    while (start < end) {
        sb_piece piece;
        int doubts = reduce_strip(job, &buffers, &piece, start, end);
        if (sb_is_stopped())
            return;
        piece.format = (sb_format)plan->out.kind;
        sb_write_piece(&plan->out, piece, NULL, buffers.results);
        if (doubts)
            sb_reduce_listed(plan, job->loops, buffers.listed, start, buffers.undecided, doubts);
        start += piece.count;
    }
}

static sb_i64 size_of(sb_i64 n) { return n < 0 ? -n : n; }

/* Whether the terms of every output can be read where they lie, as one run. */
static bool has_lines(const sb_reduce_plan *plan)
{
    sb_piece line = sb_make_piece(NULL, (sb_format)plan->format, 0, (int)plan->terms, 1);
    return sb_in_place(&plan->x, line) && (!sb_is_present(&plan->y) || sb_in_place(&plan->y, line));
}

/* Whether neighbouring outputs are closer than neighbouring terms. */
static bool has_columns(const sb_reduce_plan *plan)
{
    matrix x;
    split_view(&x, &plan->x, plan->terms);
    bool in_pairs = x.rows.rank > 1 && x.rows.axes[0].length == 2; /* as complex terms are */
    sb_i64 term_step = size_of(x.rows.axes[in_pairs].stride);
    sb_axis outputs = x.columns.axes[0];
    return outputs.length >= LEAST_OUTPUTS && term_step > plan->x.item_bytes &&
           term_step > size_of(outputs.stride);
}

static bool prefers_lines(const sb_reduce_plan *plan)
{
    return sb_can_add_lines((sb_reduction)plan->reduction) && !plan->skip_nan &&
           !sb_is_present(&plan->where) && plan->terms >= SHORTEST_LINE &&
           plan->terms <= LONGEST_LINE &&
           (has_lines(plan) || (plan->terms <= COPIED_LINE_TERMS && !has_columns(plan)));
}

static bool prefers_columns(const sb_reduce_plan *plan)
{
    bool divided = plan->reduction == SB_MEAN || sb_is_spread((sb_reduction)plan->reduction);
    return plan->terms <= (divided ? SHORT_DIVIDED_TERMS : SHORT_TERMS) || has_columns(plan);
}

bool sb_suits_columns(const sb_reduce_plan *plan)
{
    sb_i64 limit = 1LL << SB_COLUMN_COUNT_BITS;
    return plan->outputs >= LEAST_OUTPUTS && plan->terms && plan->terms < limit &&
           plan->ddof < limit && plan->ddof > -limit &&
           (prefers_lines(plan) || prefers_columns(plan));
}

bool sb_reduce_columns(sb_context *context, const sb_reduce_plan *plan)
{
    sb_isa isa = sb_current_isa();
    column_job job;
    job.plan = plan;
    job.loops = SB_FOR_ISA(isa, sb_loops);
    job.column_loops = SB_FOR_ISA(isa, sb_column_loops);
    job.in_lines = prefers_lines(plan);
    job.widest =
        ((int)sb_lesser(plan->outputs, STRIP_COLUMNS) + job.loops->lanes - 1) & -job.loops->lanes;
    job.copied_lines = 0;
    if (job.in_lines && !has_lines(plan)) {
        int fitting = (int)sb_divide_up(COPIED_LINE_TERMS, plan->terms * job.loops->lanes);
        job.copied_lines = (int)sb_lesser(fitting * job.loops->lanes, job.widest);
    }
    split_view(&job.x, &plan->x, plan->terms);
    split_view(&job.y, &plan->y, plan->terms);
    split_view(&job.where, &plan->where, plan->terms);

    sb_workspace measured = {0};
    take_buffers(&measured, &job);
    if (!sb_reserve(context, measured))
        return false;

    /* Wide strips read memory best, so narrow them only to give every thread one. */
    sb_i64 chunk = sb_divide_up(SB_REDUCE_CHUNK, plan->terms + COLUMN_COST);
    if (chunk < sb_lesser(plan->outputs, STRIP_COLUMNS)) {
        sb_i64 share = sb_lesser(plan->outputs / sb_private_threads(), STRIP_COLUMNS);
        chunk = share > chunk ? share : chunk;
    }
    sb_run_chunks(context, reduce_strips, &job, plan->outputs,
                  sb_divide_up(chunk, LEAST_OUTPUTS) * LEAST_OUTPUTS);
    return true;
}
