/* As scan.cu, for the second tier. It writes only the sums that the first left undecided. A team is
   a single lane. */
#include "large_folds.cuh"

static_assert(SB_KERNEL_FOLD_LANES == SB_WARP_LANES, "every thread has a fold");

extern "C" __global__ void __launch_bounds__(SB_WARP_LANES)
    sb_scan_folds(const __grid_constant__ sb_reduce_plan plan,
                  const __grid_constant__ sb_teams teams, sb_this_fold *folds)
{
    if (sb_is_all_decided(teams))
        return;
    for (sb_i64 line = sb_thread_index(); line < teams.outputs; line += sb_thread_count()) {
        sb_this_fold &sum = sb_start_fold(teams, line);
        SB_ROLLED
        for (sb_i64 part = 0; part < teams.stage.length; part++) {
            sb_merge_folds(sum, plan, folds[part * teams.outputs + line]);
            sb_store_fold(&folds[part * teams.outputs + line], sum);
        }
    }
}

SB_INLINE void sb_settle_sum(const sb_this_fold &sum, const sb_view &out, sb_i64 item)
{
    const sb_format format = (sb_format)out.kind;
    char *place = sb_locate(out, item).address;
    if (sb_is_undecided(sb_item_bits(place, out.item_bytes), out))
        sb_put_item(place, sb_encode(sb_lossless_result(&sum.bounded, SB_SUM, format), format),
                    format);
}

/* With `part_folds`, it only writes each part's fold there, as reduce.cu does for the first tier.
 */
extern "C" __global__ void __launch_bounds__(SB_WARP_LANES)
    sb_scan_terms(const __grid_constant__ sb_reduce_plan plan,
                  const __grid_constant__ sb_teams teams, const sb_this_fold *folds,
                  sb_this_fold *part_folds)
{
    if (sb_is_all_decided(teams))
        return;
    for (sb_i64 thread = sb_thread_index(); thread < sb_team_threads(teams);
         thread += sb_thread_count()) {
        sb_team team = sb_team_of(teams, thread);
        sb_this_fold &sum = sb_start_fold(teams, team.output);
        if (folds && team.begin)
            sb_merge_folds(sum, plan, folds[team.number - teams.outputs]);
        SB_ROLLED
        for (sb_i64 term = team.begin; term < team.end; term++) {
            sb_add_item(sum, plan, team.output * plan.terms + term);
            if (!part_folds)
                sb_settle_sum(sum, plan.out, team.output * plan.terms + term);
        }
        if (part_folds)
            sb_store_fold(&part_folds[team.number], sum);
    }
}
