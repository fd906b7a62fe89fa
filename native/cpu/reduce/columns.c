/* Reductions with an output in each lane, for terms that are few or far apart, or that lie in
   lines of moderate length. Threads share out the outputs. */
#include "columns.h"

#include "../runtime/dispatch.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "scaling.h"
#include "strips.h"

enum {
    LEAST_OUTPUTS = 8,
    SHORT_TERMS = 128, /* copying this many to columns costs about as much as a lone output does */
    SHORT_DIVIDED_TERMS = 512,          /* the same where that output takes a long division */
    SHORT_SCALED_TERMS = 500,           /* and where its terms need scaling */
    COLUMN_COST = 16,                   /* in terms */
    SHORTEST_LINE = 20,                 /* fewer terms are faster copied to columns */
    LONGEST_LINE = 8 * SB_BLOCK_TERMS,  /* beside more, the cost of a lone output is slight */
    COPIED_LINE_TERMS = SB_BLOCK_TERMS, /* the longest line that repays a copy */
    DOUBT_SHARE = 16 /* one column on its own costs about as much as this many in a strip */
};

/* Returns the number of results that it lists as undecided. */
static int finish_strip(const sb_column_job *job, const sb_column_buffers *buffers,
                        const sb_strip *strip, sb_piece piece)
{
    int doubts = job->column_loops->finish(strip, job->plan->ddof, buffers->results,
                                           (sb_format)job->plan->out.kind, buffers->undecided);
    while (doubts && buffers->undecided[doubts - 1] >= piece.count)
        doubts--;
    return doubts;
}

/* Of the sizes. One is NaN where a term is. */
static void find_maxima(const sb_column_job *job, const sb_column_buffers *buffers, sb_strip strip,
                        sb_piece piece)
{
    strip.reduction = SB_NORM_MAX;
    sb_add_rows(job, buffers, &strip, piece);
    job->column_loops->finish(&strip, 0, buffers->maxima, SB_FLOAT64, NULL);
}

static int reduce_scaled(const sb_column_job *job, const sb_column_buffers *buffers, sb_strip strip,
                         sb_piece piece)
{
    strip.largest = buffers->maxima;
    sb_add_rows(job, buffers, &strip, piece);
    return finish_strip(job, buffers, &strip, piece);
}

/* A NaN term makes its result NaN. Takes those off the list, and returns how many doubts are left.
 */
static int settle_nans(const sb_column_job *job, const sb_column_buffers *buffers, int doubts)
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
static int reduce_strip(const sb_column_job *job, const sb_column_buffers *buffers, sb_piece *piece,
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
        *piece = sb_first_strip(job, start, end);
        find_maxima(job, buffers, strip, *piece);
        return settle_nans(job, buffers, reduce_scaled(job, buffers, strip, *piece));
    }

    *piece = sb_add_strip(job, buffers, &strip, start, end);
    int doubts = finish_strip(job, buffers, &strip, *piece);
    bool maxima_may_help = !plan->skip_nan || sb_may_gain_from_scaling(plan);
    if (job->in_lines || doubts * DOUBT_SHARE <= piece->count || !maxima_may_help)
        return doubts;
    find_maxima(job, buffers, strip, *piece);
    doubts = settle_nans(job, buffers, doubts);
    if (doubts * DOUBT_SHARE <= piece->count || !sb_may_gain_from_scaling(plan))
        return doubts;
    return settle_nans(job, buffers, reduce_scaled(job, buffers, strip, *piece));
}

static void reduce_strips(void *argument, sb_workspace space, sb_i64 start, sb_i64 end)
{
    const sb_column_job *job = argument;
    const sb_reduce_plan *plan = job->plan;
    sb_column_buffers buffers = sb_take_column_buffers(&space, job);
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
    sb_split_input x;
    sb_split_view(&x, &plan->x, plan->terms);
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

/* A strip must first copy those to columns, twice. */
static bool has_long_lines_to_scale(const sb_reduce_plan *plan)
{
    return plan->terms > SHORT_SCALED_TERMS && prefers_lines(plan) &&
           sb_seems_to_need_scaling(plan, true, 0, plan->outputs);
}

bool sb_suits_columns(const sb_reduce_plan *plan)
{
    sb_i64 limit = 1LL << SB_COLUMN_COUNT_BITS;
    return plan->outputs >= LEAST_OUTPUTS && plan->terms && plan->terms < limit &&
           plan->ddof < limit && plan->ddof > -limit &&
           (prefers_lines(plan) || prefers_columns(plan)) && !has_long_lines_to_scale(plan);
}

bool sb_reduce_columns(sb_context *context, const sb_reduce_plan *plan)
{
    sb_isa isa = sb_current_isa();
    sb_column_job job;
    job.plan = plan;
    job.loops = SB_FOR_ISA(isa, sb_loops);
    job.column_loops = SB_FOR_ISA(isa, sb_column_loops);
    job.in_lines = prefers_lines(plan);
    job.widest = ((int)sb_lesser(plan->outputs, SB_STRIP_COLUMNS) + job.loops->lanes - 1) &
                 -job.loops->lanes;
    job.copied_lines = 0;
    if (job.in_lines && !has_lines(plan)) {
        int fitting = (int)sb_divide_up(COPIED_LINE_TERMS, plan->terms * job.loops->lanes);
        job.copied_lines = (int)sb_lesser(fitting * job.loops->lanes, job.widest);
    }
    sb_split_view(&job.x, &plan->x, plan->terms);
    sb_split_view(&job.y, &plan->y, plan->terms);
    sb_split_view(&job.where, &plan->where, plan->terms);

    sb_workspace measured = {0};
    sb_take_column_buffers(&measured, &job);
    if (!sb_reserve(context, measured))
        return false;

    /* Wide strips read memory best, so narrow them only to give every thread one. */
    sb_i64 chunk = sb_divide_up(SB_REDUCE_CHUNK, plan->terms + COLUMN_COST);
    if (chunk < sb_lesser(plan->outputs, SB_STRIP_COLUMNS)) {
        sb_i64 share = sb_lesser(plan->outputs / sb_private_threads(), SB_STRIP_COLUMNS);
        chunk = share > chunk ? share : chunk;
    }
    sb_run_chunks(context, reduce_strips, &job, plan->outputs,
                  sb_divide_up(chunk, LEAST_OUTPUTS) * LEAST_OUTPUTS);
    return true;
}
