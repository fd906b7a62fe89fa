/* As reduce.cu, for the large fold of a second tier. */
#include "large_folds.cuh"

/* Each lane takes a stretch of the team's terms, or of the earlier launch's folds. */
SB_INLINE void sb_fold_stretch(const sb_reduce_plan &plan, const sb_teams &teams,
                               const sb_team &team, const sb_this_fold *earlier)
{
    sb_this_fold &fold = sb_start_fold(teams, team.output);
    sb_i64 stretch = sb_divide_up(team.end - team.begin, team.lanes);
    sb_i64 begin = team.begin + team.lane * stretch;
    SB_ROLLED
    for (sb_i64 i = begin; i < sb_lesser(begin + stretch, team.end); i++) {
        if (earlier)
            sb_merge_folds(fold, plan, earlier[sb_fold_place(teams, team, i)]);
        else
            sb_add_item(fold, plan, team.output * plan.terms + i);
    }
}

/* A team is one lane, or all of those that have a fold. */
SB_INLINE void sb_fold_part(const sb_reduce_plan &plan, const sb_teams &teams, const sb_team &team,
                            sb_this_fold *folds, const sb_this_fold *earlier)
{
    const int lane = sb_warp_lane();
    const bool busy = team.busy && lane < SB_KERNEL_FOLD_LANES;
    if (busy)
        sb_fold_stretch(plan, teams, team, earlier);
    SB_ROLLED
    for (int step = 1; step < team.lanes; step *= 2) {
        __syncwarp();
        if (busy && !(lane & (2 * step - 1)))
            sb_merge_folds(sb_fold_of_lane(lane), plan, sb_fold_of_lane(lane + step));
    }
    __syncwarp();

    if (!busy || team.lane)
        return;
    sb_this_fold &fold = sb_fold_of_lane(lane);
    if (folds)
        sb_store_fold(&folds[team.number], fold);
    else
        sb_put_result(plan, team.output, fold.finish(plan, teams, team.output));
}

extern "C" __global__ void __launch_bounds__(SB_WARP_LANES)
    sb_reduce(const __grid_constant__ sb_reduce_plan plan, const __grid_constant__ sb_teams teams,
              sb_this_fold *folds, const sb_this_fold *earlier)
{
    if (sb_is_all_decided(teams))
        return;
    sb_for_each_team<SB_KERNEL_FOLD_LANES>(
        teams, [&](const sb_team &team) { sb_fold_part(plan, teams, team, folds, earlier); });
}
