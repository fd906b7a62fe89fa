/* Matrix products by tiles, with the cell SB_KERNEL_CELL. A block is a square of threads, and each
   of those has SB_KERNEL_ROWS × SB_KERNEL_COLUMNS cells in its registers. The factors pass through
   shared memory a panel at a time, and the next panel is fetched while this one is multiplied. */
#include "cells.cuh"

typedef SB_KERNEL_CELL sb_cell;
typedef sb_cell::Value sb_value;

enum {
    SB_SIDE = 16, /* of the square */
    SB_ROWS = SB_KERNEL_ROWS,
    SB_COLUMNS = SB_KERNEL_COLUMNS,
    SB_PANEL_TERMS = 64 / sizeof(sb_value), /* so that two pairs of panels fit shared memory */
    SB_GROUP = SB_VECTOR_BYTES / sizeof(sb_value)
};

static_assert(SB_SIDE * SB_SIDE == SB_BLOCK_THREADS, "every thread has cells");
static_assert(SB_TILE_TERMS % SB_PANEL_TERMS == 0, "a block of terms ends with a panel");

/* Which of a tile's lines is a thread's line number i. They come in groups of one vector, so that
   neighbouring threads read neighbouring vectors of a panel. */
SB_INLINE int sb_tile_line(int thread, int i)
{
    return (i / SB_GROUP * SB_SIDE + thread) * SB_GROUP + i % SB_GROUP;
}

/* Some terms of a tile's rows or columns, of which each thread has N. */
template <int N> struct alignas(SB_VECTOR_BYTES) sb_panel {
    sb_value values[SB_PANEL_TERMS][N * SB_SIDE];

    SB_METHOD void read(sb_value (&own)[N], int term, int thread) const
    {
        SB_UNROLL
        for (int i = 0; i < N; i++)
            own[i] = values[term][sb_tile_line(thread, i)];
    }
};

/* A thread's share of each panel: a run of one line. If a line's terms lie side by side, that is a
   vector load; if the lines do, neighbouring threads load neighbouring items. */
template <int N> struct sb_feeder {
    enum { LINES = N * SB_SIDE, RUN = LINES * SB_PANEL_TERMS / SB_BLOCK_THREADS };

    const sb_stack &stack;
    char *next;
    sb_i64 left; /* terms, from `next` to the end of the line */
    sb_run<RUN> run;

    static SB_METHOD int line() { return (int)threadIdx.x % LINES; }
    static SB_METHOD int first_term() { return (int)threadIdx.x / LINES * RUN; }

    SB_METHOD sb_feeder(const sb_stack &factor, sb_i64 matrix, sb_i64 first_line, sb_i64 lines,
                        sb_i64 terms)
        : stack(factor), next(sb_locate(factor.origins, matrix).address),
          left(first_line + line() < lines ? terms - first_term() : 0)
    {
        next += (first_line + line()) * stack.line_step + terms_bytes(first_term());
        fetch();
    }

    SB_METHOD sb_i64 pair_gap() const { return sb_takes_parts() ? stack.pair_gap : 0; }

    /* The count is even. */
    SB_METHOD sb_i64 terms_bytes(int count) const
    {
        return count * stack.item_step + count / 2 * pair_gap();
    }

    SB_METHOD void fetch()
    {
        int count = sb_run_length<RUN>(left);
        if (!pair_gap()) {
            run = sb_fetch_even<RUN>({next, stack.item_step, RUN}, count, stack.origins);
            return;
        }
        SB_UNROLL
        for (int part = 0; part < 2; part++) {
            sb_place place = {next + part * stack.item_step, terms_bytes(2), RUN / 2};
            sb_run<RUN / 2> parts = sb_fetch_even<RUN / 2>(place, count / 2, stack.origins);
            SB_UNROLL
            for (int i = 0; i < RUN / 2; i++)
                run.words[2 * i + part] = parts.words[i];
        }
    }

    /* Stores what was fetched, and fetches the next run. Returns whether a factor is tiny. */
    SB_METHOD bool feed(sb_panel<N> &panel, sb_value gap)
    {
        sb_value values[RUN];
        sb_decode_terms(values, run, stack.origins);
        int count = sb_run_length<RUN>(left);
        bool tiny = false;
        SB_UNROLL
        for (int i = 0; i < RUN; i++) {
            panel.values[first_term() + i][line()] = i < count ? values[i] : gap;
            tiny |= sb_cell::is_tiny(values[i]);
        }
        next += terms_bytes(SB_PANEL_TERMS);
        left -= SB_PANEL_TERMS;
        fetch();
        return tiny;
    }
};

struct sb_tile_origin {
    sb_i64 matrix, row, column;
};

SB_INLINE int sb_thread_row() { return (int)threadIdx.x / SB_SIDE; }
SB_INLINE int sb_thread_column() { return (int)threadIdx.x % SB_SIDE; }

typedef sb_cell sb_cells[SB_ROWS * SB_COLUMNS];

SB_INLINE void sb_end_blocks(sb_cells &cells, sb_cells &kept)
{
    SB_UNROLL
    for (int i = 0; i < SB_ROWS * SB_COLUMNS; i++)
        cells[i].end_block(kept[i]);
}

/* Returns whether any of the tile's factors is tiny. */
SB_INLINE bool sb_multiply_tile(sb_cells &kept, const sb_matmul_plan &plan, sb_tile_origin tile)
{
    /* There are two of each, so one barrier a step is enough. */
    __shared__ sb_panel<SB_ROWS> row_panels[2];
    __shared__ sb_panel<SB_COLUMNS> column_panels[2];
    sb_feeder<SB_ROWS> rows(plan.a, tile.matrix, tile.row, plan.rows, plan.terms);
    sb_feeder<SB_COLUMNS> columns(plan.b, tile.matrix, tile.column, plan.columns, plan.terms);

    sb_cells cells;
    SB_UNROLL
    for (int i = 0; i < SB_ROWS * SB_COLUMNS; i++)
        cells[i].start();

    bool tiny = false;
    int side = 0;
    for (sb_i64 done = 0; done < plan.terms; side ^= 1) {
        tiny |= rows.feed(row_panels[side], -0.0F);
        tiny |= columns.feed(column_panels[side], 0.0F);
        __syncthreads();

        SB_UNROLL
        for (int term = 0; term < SB_PANEL_TERMS; term++) {
            sb_value a[SB_ROWS];
            sb_value b[SB_COLUMNS];
            row_panels[side].read(a, term, sb_thread_row());
            column_panels[side].read(b, term, sb_thread_column());
            SB_UNROLL
            for (int i = 0; i < SB_ROWS * SB_COLUMNS; i++)
                cells[i].add(a[i / SB_COLUMNS], b[i % SB_COLUMNS]);
        }

        done += SB_PANEL_TERMS;
        if (sb_cell::has_blocks && done % SB_TILE_TERMS == 0)
            sb_end_blocks(cells, kept);
    }
    sb_end_blocks(cells, kept);
    return __syncthreads_or(tiny);
}

SB_INLINE void sb_write_tile(const sb_cells &kept, const sb_matmul_plan &plan, sb_tile_origin tile,
                             bool tiny)
{
    sb_format format = (sb_format)plan.out.origins.kind;
    char *origin = sb_locate(plan.out.origins, tile.matrix).address;
    SB_ROLLED
    for (int i = 0; i < SB_ROWS * SB_COLUMNS; i++) {
        sb_i64 row = tile.row + sb_tile_line(sb_thread_row(), i / SB_COLUMNS);
        sb_i64 column = tile.column + sb_tile_line(sb_thread_column(), i % SB_COLUMNS);
        if (row < plan.rows && column < plan.columns)
            sb_put_item(origin + row * plan.out.line_step + column * plan.out.item_step,
                        sb_encode(kept[i].finish(tiny, format), format), format);
    }
}

/* There is at least one term. */
extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS, 1)
    sb_multiply(const __grid_constant__ sb_matmul_plan plan)
{
    sb_i64 down = sb_divide_up(plan.rows, SB_ROWS * SB_SIDE);
    sb_i64 across = sb_divide_up(plan.columns, SB_COLUMNS * SB_SIDE);
    for (sb_i64 number = blockIdx.x; number < plan.matrices * down * across; number += gridDim.x) {
        sb_tile_origin tile = {number / across / down, number / across % down * SB_ROWS * SB_SIDE,
                               number % across * SB_COLUMNS * SB_SIDE};
        /* Loops index these, so they lie on the stack, and leave the registers to the blocks. */
        sb_cells kept;
        SB_ROLLED
        for (int i = 0; i < SB_ROWS * SB_COLUMNS; i++)
            kept[i].start();
        bool tiny = sb_multiply_tile(kept, plan, tile);
        sb_write_tile(kept, plan, tile, tiny);
    }
}
