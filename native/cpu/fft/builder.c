#include "builder.h"

#include <stdlib.h>

#include "tables.h"

enum {
    TABLES_PER_PASS = 4,
    LONGEST_TWIDDLES = 1 << 16 /* in one table */
};

sb_builder sb_start_program(sb_context *context, sb_fft_program *program, sb_i64 passes,
                            sb_fft_bounds bounds)
{
    size_t tables = (size_t)passes * TABLES_PER_PASS + 1;
    program->words = bounds.words;
    program->items[SB_FFT_WORK] = program->items[SB_FFT_PADDED] = 0;
    program->ending.factor = NULL;
    program->ending.exponent = program->ending.digit_count = 0;
    program->pass_count = program->table_count = 0;
    program->passes = malloc((size_t)passes * sizeof(sb_fft_pass) + tables * sizeof(sb_table *));
    program->tables = program->passes ? (sb_table **)(program->passes + passes) : NULL;
    return (sb_builder){context,          program,    bounds.words, bounds,
                        !program->passes, .outer = 1, .gain = 1};
}

const sb_table *sb_hold_table(sb_builder *b, sb_table *table)
{
    if (table)
        b->program->tables[b->program->table_count++] = table;
    b->failed |= !table;
    return table;
}

static double offset_now(const sb_builder *b) { return sb_grid_offset(b->bounds.unit, b->words); }

static void add_stages(sb_builder *b, sb_fft_pass *pass)
{
    const bool is_packed = pass->packing == SB_FFT_PACKS_INPUTS;
    sb_cut radices;
    sb_find_radices(pass->length >> is_packed, SB_FFT_LARGEST_RADIX, &radices);
    if (is_packed)
        radices.factors[radices.count++] = 2;
    pass->stage_count = radices.count;
    for (int i = 0, root_step = 1; i < radices.count; root_step *= radices.factors[i++]) {
        int radix = radices.factors[i], step = (int)pass->length / (radix * root_step);
        if (is_packed &&
            step == 1) { /* sb_unpack_line is two such stages, and doubles its results */
            sb_bound_stage(&b->bounds, radix, false);
            pass->packing_offset = offset_now(b);
            b->program->ending.exponent--;
        }
        sb_bound_stage(&b->bounds, radix, step == 1);
        pass->stages[i] = (sb_fft_stage){radix, step, root_step, offset_now(b)};
    }
}

/* `indexing` lacks only its values. */
static void set_factors(sb_pass_factors *f, int number, const sb_table *table,
                        sb_fft_factors indexing)
{
    if (table) {
        f->tables[number] = indexing;
        f->tables[number].values = table->values;
        f->errors[number] = table->error;
    }
}

sb_pass_factors sb_factors_by_place(const sb_table *table, sb_i64 span, sb_i64 spacing)
{
    sb_pass_factors f = {0};
    set_factors(&f, 0, table, (sb_fft_factors){NULL, span, 1, 1, spacing});
    return f;
}

sb_pass_factors sb_twiddles(sb_builder *b, sb_i64 length, sb_i64 spacing)
{
    sb_i64 order = length * spacing, fine = spacing;
    if (order > LONGEST_TWIDDLES) {
        sb_cut radices;
        sb_find_radices(spacing, SB_FFT_LARGEST_RADIX, &radices);
        fine = sb_deal_radices(&radices, 2).factors[0];
    }

    /* A line reads a row of each table, from start to end. */
    sb_pass_factors f = {0};
    for (int digit = 0; digit < 2 && !b->failed; digit++) {
        sb_i64 run = digit ? fine : 1, rows = digit ? spacing / fine : fine;
        if (rows > 1) {
            sb_table *table = sb_twiddles_table(b->context, order / run, rows, length, b->words);
            set_factors(&f, digit, sb_hold_table(b, table),
                        (sb_fft_factors){NULL, rows * run, run, length, 1});
        }
    }
    return f;
}

/* sb_apply_factors */
static void bound_factors(sb_builder *b, const sb_pass_factors *f, bool is_tidy)
{
    for (int i = 0; i < 2 && f->tables[i].values; i++)
        (is_tidy && !i ? sb_bound_product : sb_bound_turn)(&b->bounds, f->errors[i]);
}

void sb_add_pass(sb_builder *b, sb_pass_shape shape)
{
    const sb_table *roots =
        b->failed ? NULL : sb_hold_table(b, sb_roots_table(b->context, shape.length, b->words));
    if (!roots)
        return;
    sb_fft_pass *pass = &b->program->passes[b->program->pass_count++];
    *pass = (sb_fft_pass){.outer = b->outer,
                          .span = shape.span,
                          .inner = b->inner,
                          .length = shape.length,
                          .spacing = shape.spacing,
                          .source = b->source,
                          .source_span = b->span,
                          .target = shape.target,
                          .target_span = shape.target_span,
                          .roots = roots->values,
                          .before = {shape.before.tables[0], shape.before.tables[1]},
                          .after = {shape.after.tables[0], shape.after.tables[1]},
                          .packing = shape.packing};

    if (shape.packing == SB_FFT_PACKS_OUTPUTS)
        sb_bound_average(&b->bounds);
    if (pass->before->values || shape.length == 1)
        sb_bound_growth(&b->bounds, 1);
    pass->offset = offset_now(b);
    bound_factors(b, &shape.before, false);
    add_stages(b, pass);
    sb_bound_tidy(&b->bounds);
    bound_factors(b, &shape.after, true);
    if (shape.packing == SB_FFT_PACKS_OUTPUTS) { /* sb_pack_output */
        sb_bound_stage(&b->bounds, 2, true);
        sb_bound_tidy(&b->bounds);
        pass->packing_offset = offset_now(b);
    }

    b->source = shape.target;
    b->span = shape.target_span;
    sb_i64 items = b->outer * b->span * b->inner;
    if (shape.target <= SB_FFT_PADDED && items > b->program->items[shape.target])
        b->program->items[shape.target] = items;
}

sb_i64 sb_add_digit(sb_builder *b, sb_i64 count, sb_i64 stride, sb_i64 weight, sb_saving saving)
{
    sb_fft_ending *ending = &b->program->ending;
    sb_i64 kept = saving == SB_NO_SAVING       ? count
                  : saving == SB_REAL_SPECTRUM ? sb_divide_up(count, 2)
                                               : count / 2 + 1;
    ending->digits[ending->digit_count++] = (sb_fft_digit){
        kept, stride * b->inner, weight * b->inner, saving == SB_NO_SAVING ? 0 : count};
    return kept;
}

void sb_add_plain_axis(sb_builder *b, const sb_cut *cut, sb_i64 target, sb_saving saving)
{
    sb_i64 spacing = b->span, weight = 1;
    for (int i = 0; i < cut->count; i++, saving = SB_NO_SAVING) {
        sb_i64 length = cut->factors[i];
        spacing /= length;
        sb_pass_shape shape = {length,  spacing,
                               b->span, spacing > 1 ? SB_FFT_WORK : target,
                               b->span, .after = sb_twiddles(b, length, spacing)};
        if (saving == SB_REAL_FORWARD_SIGNAL && length % 2 == 0)
            shape.packing = SB_FFT_PACKS_INPUTS;
        if (shape.target == SB_FFT_SPECTRUM) {
            b->program->ending.output_step = weight;
        } else {
            sb_i64 kept = sb_add_digit(b, length, spacing, weight, saving);
            shape.target_span = b->span / length * kept;
            shape.packing = saving == SB_REAL_SPECTRUM ? SB_FFT_PACKS_OUTPUTS : shape.packing;
        }
        sb_add_pass(b, shape);
        weight *= length;
    }
}
