/* Prefix sums. An output is a line here, and `out` has an item for each term. reduce.cu first folds
   each part. sb_scan_folds then gives each fold the terms of the parts before it, and sb_scan_terms
   goes through each part from there. */
#include "folds/sums.cuh"

/* Merges into `sum` what the team's earlier lanes hold in `own`. */
SB_INLINE void sb_add_earlier_lanes(sb_sum_fold &sum, sb_sum_fold own, const sb_reduce_plan &plan,
                                    const sb_team &team)
{
    SB_ROLLED
    for (int step = 1; step < team.lanes; step *= 2) {
        sb_sum_fold earlier = sb_from_lane(own, sb_warp_lane() - step);
        if (team.lane >= step)
            own.merge(plan, earlier);
    }
    sb_sum_fold earlier = sb_from_lane(own, sb_warp_lane() - 1);
    if (team.lane)
        sum.merge(plan, earlier);
}

/* A team has all of a line's folds, and each lane a stretch of them. */
SB_INLINE void sb_scan_line(const sb_reduce_plan &plan, const sb_teams &teams, const sb_team &team,
                            sb_sum_fold *folds)
{
    sb_i64 stretch = sb_divide_up(teams.stage.length, team.lanes);
    sb_i64 begin = team.begin + team.lane * stretch;
    sb_i64 end = sb_lesser(begin + stretch, team.end);
    sb_sum_fold sum;
    sum.start(teams, team.output);
    sb_sum_fold own = sum;
    for (sb_i64 part = begin; part < end; part++)
        own.merge(plan, folds[sb_fold_place(teams, team, part)]);
    sb_add_earlier_lanes(sum, own, plan, team);
    for (sb_i64 part = begin; part < end; part++) {
        sum.merge(plan, folds[sb_fold_place(teams, team, part)]);
        folds[sb_fold_place(teams, team, part)] = sum;
    }
}

/* Adds the terms one by one, and writes the sum after each. Returns whether any is undecided. */
SB_INLINE bool sb_scan_run(sb_sum_fold &sum, const sb_reduce_plan &plan, const sb_term_run &terms,
                           sb_i64 item, int count)
{
    sb_run<SB_TERM_RUN> x, sums = {};
    SB_COPY(x.words, terms.x, sizeof x);

    bool undecided = false;
    SB_ROLLED
    for (int i = 0; i < SB_TERM_RUN; i++) {
        sb_vf64 term = sb_from_bits(x.rotate());
        if (terms.kept >> i & 1)
            sum.add(term);
        sb_decision result = sum.total(sb_out_format(plan));
        undecided |= result.undecided;
        sums.rotate(sb_encode(result, sb_out_format(plan)));
    }
    sb_put(plan.out, item, sums, (1U << count) - 1, sb_out_format(plan));
    return undecided;
}

SB_INLINE bool sb_scan_part(const sb_reduce_plan &plan, const sb_teams &teams, const sb_team &team,
                            const sb_sum_fold *folds)
{
    sb_sum_fold sum;
    sum.start(teams, team.output);
    if (team.busy && team.begin)
        sum.merge(plan, folds[team.number - teams.outputs]);

    bool undecided = false;
    sb_term_reader reader = sb_team_reader(plan, SB_NO_PARTNER, team);
    for (sb_i64 steps = sb_team_steps(teams, team.lanes * SB_TERM_RUN); steps > 0; steps--) {
        sb_i64 first = reader.first;
        sb_term_run terms = reader.next();
        if (team.lanes > 1) {
            sb_sum_fold own;
            own.start(teams, team.output);
            own.add_run(plan, terms);
            sb_add_earlier_lanes(sum, own, plan, team);
        }
        if (int count = sb_run_length<SB_TERM_RUN>(reader.end - first))
            undecided |= sb_scan_run(sum, plan, terms, first, count);
        if (team.lanes > 1)
            sum = sb_from_lane(sum, sb_warp_lane() | (team.lanes - 1));
    }
    return undecided;
}

extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS, 1)
    sb_scan_folds(const __grid_constant__ sb_reduce_plan plan,
                  const __grid_constant__ sb_teams teams, sb_sum_fold *folds)
{
    for (sb_i64 thread = sb_thread_index(); thread - sb_warp_lane() < sb_team_threads(teams);
         thread += sb_thread_count())
        sb_scan_line(plan, teams, sb_team_of(teams, thread), folds);
}

extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS, 2)
    sb_scan_terms(const __grid_constant__ sb_reduce_plan plan,
                  const __grid_constant__ sb_teams teams, const sb_sum_fold *folds)
{
    for (sb_i64 thread = sb_thread_index(); thread - sb_warp_lane() < sb_team_threads(teams);
         thread += sb_thread_count())
        if (sb_scan_part(plan, teams, sb_team_of(teams, thread), folds))
            sb_raise_doubt(teams);
}
