/* Reduces with the fold SB_KERNEL_FOLD, from the header SB_KERNEL_FOLDS. The first launch folds
   each part of the terms. If an output has several, later launches fold those folds. Whichever is
   left with one fold for each output finishes it. */
#include SB_KERNEL_FOLDS

typedef SB_KERNEL_FOLD sb_this_fold;

static_assert(sizeof(sb_this_fold) == SB_KERNEL_FOLD_BYTES, "the host allocates these");

enum { SB_TREE_HEIGHT = 32 }; /* a part has fewer than 2^this steps */

/* What a lane adds to its fold in each step: a run of terms, or the fold of a part. */
struct sb_term_source {
    static constexpr int width = SB_TERM_RUN;
    sb_term_reader reader;

    SB_METHOD bool is_spent() const { return reader.first >= reader.end; }
    SB_METHOD void add_next(sb_this_fold &fold) { sb_add_run(fold, reader.plan, reader.next()); }
};

struct sb_fold_source {
    static constexpr int width = 1;
    const sb_reduce_plan &plan;
    const sb_teams &teams;
    const sb_team &team;
    const sb_this_fold *folds;
    sb_i64 part;

    SB_METHOD bool is_spent() const { return part >= team.end; }

    SB_METHOD void add_next(sb_this_fold &fold)
    {
        if (!is_spent())
            fold.merge(plan, folds[sb_fold_place(teams, team, part)]);
        part += team.lanes;
    }
};

/* Leaves the whole team's terms in its first lane. Neighbours pair first. */
SB_INLINE void sb_gather(sb_this_fold &fold, const sb_reduce_plan &plan, const sb_team &team)
{
    SB_ROLLED
    for (int step = 1; step < team.lanes; step *= 2) {
        sb_this_fold later = sb_from_lane(fold, sb_warp_lane() + step);
        if (!(team.lane & (2 * step - 1)))
            fold.merge(plan, later);
    }
}

/* Each step is a subtree. Like a binary counter, `waiting` holds one for each bit of `step`. */
template <typename Source>
SB_INLINE void sb_fold_in_order(sb_this_fold &fold, const sb_reduce_plan &plan,
                                const sb_teams &teams, const sb_team &team, Source &source)
{
    sb_this_fold waiting[SB_TREE_HEIGHT];
    sb_i64 steps = sb_team_steps(teams, team.lanes * Source::width);
    SB_ROLLED
    for (sb_i64 step = 0; step < steps; step++) {
        sb_this_fold subtree = fold;
        source.add_next(subtree);
        sb_gather(subtree, plan, team);
        int height = 0;
        for (; step >> height & 1; height++) {
            sb_this_fold later = subtree;
            subtree = waiting[height];
            subtree.merge(plan, later);
        }
        waiting[height] = subtree;
    }
    for (int height = 0; steps >> height; height++) {
        if (steps >> height & 1) {
            sb_this_fold later = fold;
            fold = waiting[height];
            fold.merge(plan, later);
        }
    }
}

/* An ordered fold is gathered as it goes. */
template <typename Source>
SB_INLINE void sb_fold_all(sb_this_fold &fold, const sb_reduce_plan &plan, const sb_teams &teams,
                           const sb_team &team, Source source)
{
    if (sb_this_fold::is_ordered) {
        sb_fold_in_order(fold, plan, teams, team, source);
    } else {
        SB_ROLLED
        while (!source.is_spent())
            source.add_next(fold);
    }
}

SB_INLINE void sb_fold_part(const sb_reduce_plan &plan, const sb_teams &teams, const sb_team &team,
                            sb_this_fold *folds, const sb_this_fold *earlier)
{
    sb_this_fold fold;
    fold.start(teams, team.output);
    if (earlier) {
        sb_fold_all(fold, plan, teams, team,
                    sb_fold_source{plan, teams, team, earlier, team.begin + team.lane});
    } else {
        sb_fold_all(fold, plan, teams, team,
                    sb_term_source{sb_team_reader(plan, sb_this_fold::partner(plan), team)});
    }
    if (!sb_this_fold::is_ordered)
        sb_gather(fold, plan, team);

    if (!team.busy || team.lane)
        return;
    if (folds) {
        folds[team.number] = fold;
        return;
    }
    sb_decision result = fold.finish(plan, teams, team.output);
    sb_put_result(plan, team.output, result);
    if (result.undecided)
        sb_raise_doubt(teams);
}

/* It reads the terms, or the folds of an `earlier` launch. It writes a fold for each team to
   `folds`, or if that is null, the results. */
extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS, sb_this_fold::resident_blocks)
    sb_reduce(const __grid_constant__ sb_reduce_plan plan, const __grid_constant__ sb_teams teams,
              sb_this_fold *folds, const sb_this_fold *earlier)
{
    sb_for_each_team<SB_WARP_LANES>(
        teams, [&](const sb_team &team) { sb_fold_part(plan, teams, team, folds, earlier); });
}
