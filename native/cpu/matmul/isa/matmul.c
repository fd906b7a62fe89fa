/* A strip of rows stays in the fastest cache while the columns pass by from the next (Goto). */
#include "../loops.h"

#include <samebits/matmul/levelled_dot.h>

typedef sb_vu64 tile_sums[SB_TILE_ROWS][SB_TILE_VECTORS];

/* A tile and its place in the patch. */
typedef struct {
    sb_tile tile;
    int row, rows, vector, vectors;
} placed_tile;

SB_INLINE char *result_address(const sb_patch *patch, int row, int vector)
{
    return patch->results + row * patch->result_step + vector * (sb_i64)SB_VECTOR_BYTES;
}

/* A short strip repeats its last row. */
SB_INLINE void place_rows(placed_tile *at, const sb_patch *patch, sb_format format)
{
    int width = sb_panel_lines(format);
    const char *first = patch->rows.values + at->row / width * patch->rows.panel_step +
                        at->row % width * patch->row_line_step;
    at->rows = (int)sb_lesser(SB_TILE_ROWS, patch->rows.lines - at->row);
    at->tile.row_step = patch->row_term_step;
    at->tile.terms = patch->rows.terms;
    for (int r = 0; r < SB_TILE_ROWS; r++)
        at->tile.rows[r] = first + sb_lesser(r, at->rows - 1) * patch->row_line_step;
}

SB_INLINE void place_columns(placed_tile *at, const sb_patch *patch, int end_vector,
                             int most_vectors)
{
    /* Two tiles of two vectors beat one of three and one that waits for its loads. */
    int left = end_vector - at->vector;
    at->vectors = (int)sb_lesser(most_vectors, left == most_vectors + 1 ? left / 2 : left);
    for (int v = 0; v < at->vectors; v++)
        at->tile.columns[v] = sb_vector_address(&patch->columns, at->vector + v);
}

SB_INLINE void prefetch_results(const sb_patch *patch, const placed_tile *at)
{
    for (int r = 0; r < at->rows; r++)
        sb_prefetch(result_address(patch, at->row + r, at->vector), at->vectors * SB_VECTOR_BYTES);
}

/* Each shape gets a loop of its own. */
SB_INLINE void chain_rows(tile_sums sums, const placed_tile *at, int rows, sb_format format)
{
    switch (at->vectors) {
    case 1: sb_tile_chains(sums, &at->tile, rows, 1, format); break;
    case 2: sb_tile_chains(sums, &at->tile, rows, 2, format); break;
    default: sb_tile_chains(sums, &at->tile, rows, SB_TILE_VECTORS, format);
    }
}

SB_INLINE void chain_as(tile_sums sums, const placed_tile *at, sb_format format)
{
    if (at->rows == 1)
        chain_rows(sums, at, 1, format);
    else
        chain_rows(sums, at, SB_TILE_ROWS, format);
}

SB_OUTLINE void chain(tile_sums sums, const placed_tile *at, sb_format format)
{
    if (format == SB_FLOAT64)
        chain_as(sums, at, SB_FLOAT64);
    else
        chain_as(sums, at, SB_FLOAT32);
}

SB_INLINE void add_fixed_as(const sb_patch *patch, sb_format format)
{
    int per_vector = SB_VECTOR_BYTES / sb_format_bytes(format);
    placed_tile at;
    for (at.row = 0; at.row < patch->rows.lines; at.row += at.rows) {
        place_rows(&at, patch, format);
        sb_span wanted = sb_band_span(patch->band, at.row, at.rows, patch->columns.lines);
        int vectors = (int)sb_divide_up(wanted.end, per_vector);
        for (at.vector = wanted.first / per_vector; at.vector < vectors; at.vector += at.vectors) {
            place_columns(&at, patch, vectors, SB_TILE_VECTORS);
            prefetch_results(patch, &at);
            tile_sums sums;
            chain(sums, &at, format);
            for (int r = 0; r < at.rows; r++) {
                char *result = result_address(patch, at.row + r, at.vector);
                for (int v = 0; v < at.vectors; v++, result += SB_VECTOR_BYTES)
                    sb_store_bits(result, patch->first_block ? sums[r][v]
                                                             : sb_packed_sum(sb_load_bits(result),
                                                                             sums[r][v], format));
            }
        }
    }
}

static void add_fixed(const sb_patch *patch)
{
    if (patch->rows.format == SB_FLOAT64)
        add_fixed_as(patch, SB_FLOAT64);
    else
        add_fixed_as(patch, SB_FLOAT32);
}

SB_INLINE void add_lone_fixed_as(const sb_patch *patch, const sb_block *block, sb_format format)
{
    sb_vu64 sum = patch->first_block ? sb_packed_minus_zero(format) : sb_load_bits(patch->results);
    sb_store_bits(patch->results, sb_add_chains(sum, block->x, block->y, format));
}

static void add_lone_fixed(const sb_patch *patch, const sb_block *block)
{
    if (block->format == SB_FLOAT64)
        add_lone_fixed_as(patch, block, SB_FLOAT64);
    else
        add_lone_fixed_as(patch, block, SB_FLOAT32);
}

/* Returns whether any line needs scaling. */
SB_OUTLINE bool survey_panels(sb_survey *surveys, const sb_panels *panels, bool are_rows)
{
    bool needs_scaling = false;
    for (int v = 0; v < sb_count_vectors(panels); v++) {
        surveys[v] = sb_survey_lines(sb_vector_address(panels, v), panels->terms, are_rows);
        needs_scaling |= sb_needs_scaling(&surveys[v]);
    }
    return needs_scaling;
}

static void widen_to_panels(sb_line_scale *scales, sb_survey *surveys, const sb_panels *panels,
                            bool is_first)
{
    survey_panels(surveys, panels, false);
    for (int v = 0; v < sb_count_vectors(panels); v++)
        sb_widen_scale(&scales[v], &surveys[v], is_first);
}

static void widen_scales(const sb_patch *patch)
{
    widen_to_panels(patch->row_scales, patch->row_surveys, &patch->rows, patch->first_block);
    widen_to_panels(patch->column_scales, patch->column_surveys, &patch->columns,
                    patch->first_block);
}

static void scale_panels(const sb_panels *panels, const sb_line_scale *scales)
{
    for (int v = 0; v < sb_count_vectors(panels); v++) {
        const sb_vf64 factor = sb_exact_power(scales[v].shift);
        char *terms = sb_vector_address(panels, v);
        for (int k = 0; k < panels->terms; k++, terms += SB_PANEL_BYTES)
            sb_store(terms, 0, sb_load(terms, 0, SB_FLOAT64) * factor, SB_FLOAT64);
    }
}

SB_INLINE sb_vf64 shift_of_outputs(const sb_patch *patch, int row, int vector)
{
    const sb_line_scale *rows = patch->row_scales, *columns = patch->column_scales;
    return columns[vector].shift + sb_lane(rows[row / SB_LANES].shift, row % SB_LANES);
}

SB_INLINE sb_row_survey row_survey(const sb_patch *patch, int row)
{
    return (sb_row_survey){(const sb_survey *)patch->row_surveys + row / SB_LANES, row % SB_LANES};
}

SB_INLINE bool is_decided(const sb_patch *patch, const placed_tile *at)
{
    for (int r = 0; r < at->rows; r++)
        for (int v = at->vector; v < at->vector + at->vectors; v++)
            if (sb_any(sb_undecided_lanes(sb_load_bits(result_address(patch, at->row + r, v)))))
                return false;
    return true;
}

SB_INLINE void add_levels_as(sb_levels *sums, const placed_tile *at, int depth)
{
    if (at->rows == 1)
        sb_tile_levels(sums, &at->tile, 1, depth);
    else
        sb_tile_levels(sums, &at->tile, SB_TILE_ROWS, depth);
}

SB_OUTLINE void add_levels(sb_levels *sums, const placed_tile *at, int depth)
{
    if (depth == 2)
        add_levels_as(sums, at, 2);
    else
        add_levels_as(sums, at, SB_MOST_DEPTH);
}

SB_INLINE void round_as(sb_format format, sb_vu64 *results, const sb_levelled_dot *dot, int depth)
{
    *results = sb_levelled_dot_round(dot, NULL, depth, format);
}

/* Returns the number of results that stay undecided. */
SB_INLINE int store_results(const sb_patch *patch, const sb_levelled_dot *dot, int row, int vector,
                            int depth)
{
    sb_vu64 results;
    if (SB_RARELY(patch->is_scaled)) {
        const sb_vf64 shift = shift_of_outputs(patch, row, vector);
        results = sb_levelled_dot_round(dot, &shift, depth, patch->result_format);
    } else {
        SB_FOR_FORMAT(patch->result_format, round_as, &results, dot, depth)
    }
    char *target = result_address(patch, row, vector);
    if (patch->again)
        results = sb_select_bits(sb_undecided_lanes(results), sb_load_bits(target), results);
    sb_store_bits(target, results);
    return sb_count_undecided(patch, row, sb_undecided_lanes(results));
}

SB_INLINE int most_vectors_at(int depth) { return depth == 1 ? SB_TILE_VECTORS : 1; }

/* `dots` are the tile's own. */
SB_INLINE int add_exact_tile(const sb_patch *patch, const placed_tile *at, sb_vu64 *dots, int depth)
{
    const sb_survey *columns = (const sb_survey *)patch->column_surveys + at->vector;
    tile_sums chains;
    sb_levels sums[SB_TILE_ROWS];
    sb_vf64 reaches[SB_TILE_ROWS];
    if (depth == 1) {
        chain(chains, at, SB_FLOAT64);
    } else {
        if (depth >= SB_MOST_DEPTH)
            sb_tile_reaches(reaches, &at->tile);
        for (int r = 0; r < (at->rows == 1 ? 1 : SB_TILE_ROWS); r++) {
            sb_row_survey row = row_survey(patch, at->row + (int)sb_lesser(r, at->rows - 1));
            if (depth < SB_MOST_DEPTH)
                reaches[r] = sb_first_reach(row, columns);
            sums[r] = sb_level_offsets(reaches[r], at->tile.terms, depth);
        }
        add_levels(sums, at, depth);
    }

    const sb_i64 dot_vectors = sb_levelled_dot_vectors(depth);
    const sb_i64 tile_ahead = dot_vectors * SB_TILE_ROWS * most_vectors_at(depth);
    int undecided = 0;
    for (int r = 0; r < at->rows; r++) {
        sb_row_survey row = row_survey(patch, at->row + r);
        for (int v = 0; v < at->vectors; v++, dots += dot_vectors) {
            /* A little at a time, since a long burst stalls the core. */
            if (!patch->first_block || !patch->last_block)
                sb_prefetch(dots + tile_ahead, dot_vectors * SB_VECTOR_BYTES);
            if (depth == 1) {
                sums[r].levels[0] = sb_from_bits(chains[r][v]);
                reaches[r] = sb_first_reach(row, columns + v);
            }
            sb_levelled_dot dot =
                patch->first_block ? sb_empty_levelled_dot() : sb_load_levelled_dot(dots, depth);
            sb_levelled_dot_add(&dot, &sums[r], reaches[r], row, columns + v, at->tile.terms,
                                depth);
            if (patch->last_block)
                undecided += store_results(patch, &dot, at->row + r, at->vector + v, depth);
            else
                sb_store_levelled_dot(dots, &dot, depth);
        }
    }
    return undecided;
}

SB_INLINE int add_exact_as(const sb_patch *patch, int depth)
{
    int vectors = sb_count_vectors(&patch->columns);
    int undecided = 0;
    sb_vu64 *dots = patch->dots;
    placed_tile at;
    for (at.row = 0; at.row < patch->rows.lines; at.row += at.rows) {
        place_rows(&at, patch, SB_FLOAT64);
        for (at.vector = 0; at.vector < vectors; at.vector += at.vectors) {
            place_columns(&at, patch, vectors, most_vectors_at(depth));
            if (patch->again && is_decided(patch, &at))
                continue;
            if (patch->last_block)
                prefetch_results(patch, &at);
            undecided += add_exact_tile(patch, &at, dots, depth);
            dots += at.rows * at.vectors * sb_levelled_dot_vectors(depth);
        }
    }
    return undecided;
}

static int add_exact(const sb_patch *patch)
{
    if (patch->is_scaled) {
        scale_panels(&patch->rows, patch->row_scales);
        scale_panels(&patch->columns, patch->column_scales);
    }
    bool needs_scaling = survey_panels(patch->row_surveys, &patch->rows, true);
    needs_scaling |= survey_panels(patch->column_surveys, &patch->columns, false);
    if (needs_scaling && !patch->is_scaled)
        return SB_PATCH_NEEDS_SCALING;
    switch (patch->depth) {
    case 1: return add_exact_as(patch, 1);
    case 2: return add_exact_as(patch, 2);
    default: return add_exact_as(patch, SB_MOST_DEPTH);
    }
}

SB_INLINE sb_vu64 packed_number(double x, sb_format format)
{
    sb_vu64 stored;
    sb_store(&stored, 0, sb_splat(x), format);
    return sb_packed_splat(&stored, format);
}

/* Adding −0 changes no product, not even a zero. */
SB_INLINE void update_as(char *results, const char *old, int count, double alpha, double beta,
                         sb_format format)
{
    sb_vu64 alphas = packed_number(alpha, format);
    sb_vu64 betas = packed_number(beta, format);
    sb_vu64 nothing = sb_packed_minus_zero(format);
    for (int i = 0; i < count * sb_format_bytes(format); i += SB_VECTOR_BYTES) {
        sb_vu64 kept = old ? sb_packed_fma(betas, sb_load_bits(old + i), nothing, format) : nothing;
        sb_store_bits(results + i, sb_packed_fma(alphas, sb_load_bits(results + i), kept, format));
    }
}

static void update(char *results, const char *old, sb_piece piece, double alpha, double beta)
{
    if (piece.format == SB_FLOAT64)
        update_as(results, old, piece.padded, alpha, beta, SB_FLOAT64);
    else
        update_as(results, old, piece.padded, alpha, beta, SB_FLOAT32);
}

const sb_matmul_loops SB_FOR_THIS_ISA(sb_matmul_loops) = {
    .add_fixed = add_fixed,
    .add_lone_fixed = add_lone_fixed,
    .add_exact = add_exact,
    .widen_scales = widen_scales,
    .update = update,
};
