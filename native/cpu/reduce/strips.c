#include "strips.h"

#include <string.h>

#include "../runtime/watch.h"

enum {
    FORESEEN_BYTES = 3072, /* the hardware prefetches a row this long better than we do */
    COPIED_COLUMNS = SB_BLOCK_TERMS / SB_BATCH_ROWS, /* a batch of them is as large as a block */
    SUBTREE_ROOM = 8 * SB_STRIP_COLUMNS,
    BATCHES_BETWEEN_QUESTIONS = 256
};

/* Of a fixed reduction: how many subtrees a column may have to hold at once. */
static int count_heights(const sb_reduce_plan *plan)
{
    return sb_bit_length((sb_u64)sb_divide_up(plan->terms, SB_BATCH_ROWS));
}

static sb_i64 copied_row_bytes(const sb_column_job *job)
{
    return sb_lesser(job->widest, COPIED_COLUMNS) * (sb_i64)sizeof(double);
}

sb_column_buffers sb_take_column_buffers(sb_workspace *space, const sb_column_job *job)
{
    const sb_reduce_plan *plan = job->plan;
    sb_i64 width = job->widest;
    sb_i64 subtrees = sb_is_fixed((sb_reduction)plan->reduction) ? count_heights(plan) * width : 0;
    sb_i64 line_bytes = job->copied_lines * plan->terms * (sb_i64)sizeof(double);
    sb_i64 row_bytes = SB_BATCH_ROWS * copied_row_bytes(job);
    sb_i64 batch_bytes = line_bytes > row_bytes ? line_bytes : row_bytes;
    sb_column_buffers buffers;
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
void sb_split_view(sb_split_input *split, const sb_view *view, sb_i64 terms)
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
    const sb_split_input *source;
    sb_view row;
    const char *in_place; /* the first row's piece, if it needs no copy */
    char *copies;
} row_reader;

static void start_reading(row_reader *reader, const sb_split_input *source, sb_piece piece,
                          char *copies, bool must_copy)
{
    reader->copies = copies;
    reader->source = source;
    reader->row = source->columns;
    reader->in_place =
        sb_is_present(&reader->row) && !must_copy ? sb_in_place(&reader->row, piece) : NULL;
}

static sb_i64 row_step(sb_piece piece) { return piece.padded * (sb_i64)sizeof(double); }

/* Where a batch's terms lie side by side, it copies them for whole vectors of columns at once. Row
   by row, each cache line would be fetched many times. Returns how many columns it did. */
static int copy_turned(const sb_column_job *job, row_reader *reader, sb_piece piece, sb_i64 first)
{
    sb_piece batch = sb_make_piece(job->loops, piece.format, first, SB_BATCH_ROWS, 1);
    reader->row.address = (size_t)sb_in_place(&reader->source->rows, batch);
    if (!reader->row.address)
        return 0;
    int count =
        (int)sb_lesser(piece.count, sb_run_length(&reader->row, piece.start)) & -job->loops->lanes;
    job->column_loops->turn_lines(piece.format, reader->copies, row_step(piece),
                                  sb_item_address(&reader->row, piece.start),
                                  reader->row.axes[0].stride, count);
    return count;
}

static void read_rows(const sb_column_job *job, row_reader *reader, sb_piece piece, sb_i64 first,
                      int count, const void **rows)
{
    const sb_view *starts = &reader->source->rows;
    if (!sb_is_present(starts))
        return;
    int copied =
        !reader->in_place && count == SB_BATCH_ROWS ? copy_turned(job, reader, piece, first) : 0;
    sb_piece rest = sb_make_piece(job->loops, piece.format, piece.start + copied,
                                  piece.count - copied, job->loops->lanes);
    for (int i = 0; i < count; i++) {
        reader->row.address = (size_t)sb_item_address(starts, first + i);
        reader->row.alterations[0] = reader->row.alterations[1] =
            starts->alterations[(first + i) & 1];
        if (reader->in_place) {
            rows[i] = reader->in_place + (sb_i64)(reader->row.address - starts->address);
            continue;
        }
        char *copy = reader->copies + i * row_step(piece);
        if (rest.count)
            sb_read_piece(&reader->row, rest, 0,
                          copy + (sb_i64)copied * sb_format_bytes(piece.format));
        rows[i] = copy;
    }
}

void sb_add_rows(const sb_column_job *job, const sb_column_buffers *buffers, sb_strip *strip,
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
        read_rows(job, &x, piece, first, batch.rows, batch.x);
        read_rows(job, &y, piece, first, batch.rows, batch.y);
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

static void add_imaginary_rows(const sb_column_job *job, const sb_column_buffers *buffers,
                               sb_strip strip, sb_piece piece)
{
    strip.columns = strip.imaginary_columns;
    piece.start += job->plan->outputs;
    sb_add_rows(job, buffers, &strip, piece);
}

sb_piece sb_first_strip(const sb_column_job *job, sb_i64 start, sb_i64 end)
{
    const sb_reduce_plan *plan = job->plan;
    sb_format format = (sb_format)plan->format;
    int lanes = job->loops->lanes;
    int most = SB_STRIP_COLUMNS;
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
static sb_piece add_lines(const sb_column_job *job, sb_strip *strip, sb_i64 start, sb_i64 end)
{
    const sb_view *x = &job->x.columns;
    const sb_view *y = sb_is_present(&job->plan->y) ? &job->y.columns : x;
    sb_i64 run = sb_lesser(sb_run_length(x, start), sb_run_length(y, start));
    sb_lines lines = {.x = sb_item_address(x, start),
                      .y = sb_item_address(y, start),
                      .x_step = x->axes[0].stride,
                      .y_step = y->axes[0].stride,
                      .count = (int)sb_lesser(sb_lesser(end - start, run), SB_STRIP_COLUMNS),
                      .terms = (int)job->plan->terms};
    sb_piece piece =
        sb_make_piece(job->loops, strip->format, start, lines.count, job->loops->lanes);
    strip->width = piece.padded;
    job->column_loops->start(strip);
    job->column_loops->add_lines(strip, &lines);
    return piece;
}

/* The same for lines that may need a copy. */
static sb_piece add_copied_lines(const sb_column_job *job, const sb_column_buffers *buffers,
                                 sb_strip *strip, sb_i64 start, sb_i64 end)
{
    const sb_reduce_plan *plan = job->plan;
    int lanes = job->loops->lanes;
    sb_piece piece = sb_make_piece(job->loops, strip->format, start,
                                   (int)sb_lesser(end - start, SB_STRIP_COLUMNS), lanes);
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

sb_piece sb_add_strip(const sb_column_job *job, const sb_column_buffers *buffers, sb_strip *strip,
                      sb_i64 start, sb_i64 end)
{
    if (job->copied_lines)
        return add_copied_lines(job, buffers, strip, start, end);
    if (job->in_lines)
        return add_lines(job, strip, start, end);
    sb_piece piece = sb_first_strip(job, start, end);
    sb_add_rows(job, buffers, strip, piece);
    if (job->plan->complex_terms)
        add_imaginary_rows(job, buffers, *strip, piece);
    return piece;
}
