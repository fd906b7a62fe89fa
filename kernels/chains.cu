/* The fixed matrix product, with the cell SB_KERNEL_CELL, where the outputs are too few or too
   narrow for tiles. A thread takes a whole output, or else one block of its terms. */
#include "cells.cuh"

typedef SB_KERNEL_CELL sb_cell;
typedef sb_cell::Value sb_value;

enum { SB_CHAIN_RUN = 8, SB_BLOCKS_IN_FLIGHT = 16 };

SB_INLINE void sb_add_block(sb_cell &cell, const sb_reduce_plan &plan, sb_i64 output, sb_i64 block)
{
    sb_i64 first = output * plan.terms + block * SB_TILE_TERMS;
    sb_i64 end = sb_lesser(first + SB_TILE_TERMS, (output + 1) * plan.terms);
    for (; first < end; first += SB_CHAIN_RUN) {
        int count = sb_run_length<SB_CHAIN_RUN>(end - first);
        sb_run<SB_CHAIN_RUN> x = sb_fetch<SB_CHAIN_RUN>(plan.x, first, count);
        sb_run<SB_CHAIN_RUN> y = sb_fetch<SB_CHAIN_RUN>(plan.y, first, count);
        sb_value a[SB_CHAIN_RUN];
        sb_value b[SB_CHAIN_RUN];
        sb_decode_terms(a, x, plan.x);
        sb_decode_terms(b, y, plan.y);
        SB_UNROLL
        for (int i = 0; i < SB_CHAIN_RUN; i++)
            if (i < count)
                cell.add(a[i], b[i]);
    }
}

/* Block b of output j goes to sums[b·outputs + j]. */
extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS, 2)
    sb_chain_blocks(const __grid_constant__ sb_reduce_plan plan, sb_value *sums)
{
    sb_i64 blocks = sb_divide_up(plan.terms, SB_TILE_TERMS);
    for (sb_i64 i = sb_thread_index(); i < blocks * plan.outputs; i += sb_thread_count()) {
        sb_cell cell;
        cell.start();
        sb_add_block(cell, plan, i % plan.outputs, i / plan.outputs);
        sums[i] = cell.block;
    }
}

/* From the blocks' sums, or if that is null, from the terms. There is at least one. */
extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS, 2)
    sb_chain_outputs(const __grid_constant__ sb_reduce_plan plan, const sb_value *sums)
{
    sb_format format = (sb_format)plan.out.kind;
    sb_i64 blocks = sb_divide_up(plan.terms, SB_TILE_TERMS);
    for (sb_i64 output = sb_thread_index(); output < plan.outputs; output += sb_thread_count()) {
        sb_cell cell;
        cell.start();
        if (sums) {
#pragma unroll SB_BLOCKS_IN_FLIGHT
            for (sb_i64 block = 0; block < blocks; block++) {
                cell.block = sums[block * plan.outputs + output];
                cell.end_block(cell);
            }
        } else {
            for (sb_i64 block = 0; block < blocks; block++) {
                sb_add_block(cell, plan, output, block);
                cell.end_block(cell);
            }
        }
        sb_put_item(sb_locate(plan.out, output).address,
                    sb_encode(cell.finish(false, format), format), format);
    }
}
