/* How threads share a reduction. Each output's terms are cut into parts, and each part goes to a
   team: a power of two of neighbouring lanes, which read neighbouring runs. Neighbouring teams have
   neighbouring outputs, so teams of one lane suit columns. python/samebits/_cuda/launches/teams.py
   chooses the sizes. */
#ifndef SAMEBITS_KERNELS_TEAMS_CUH
#define SAMEBITS_KERNELS_TEAMS_CUH

#include <samebits/launch.h>

#include "terms.cuh"

struct sb_team {
    sb_i64 number; /* its part times the number of outputs, plus its output among those */
    sb_i64 output;
    sb_i64 begin, end;
    int lane, lanes;
    bool busy; /* an idle team has no terms, but still takes part in the warp's shuffles */
};

SB_INLINE sb_i64 sb_team_threads(const sb_teams &teams)
{
    return teams.outputs * teams.stage.parts * teams.stage.lanes;
}

SB_INLINE sb_team sb_team_of(const sb_teams &teams, sb_i64 thread)
{
    sb_team team;
    team.lanes = (int)teams.stage.lanes;
    team.lane = (int)thread & (team.lanes - 1);
    team.number = thread >> (__ffs(team.lanes) - 1);
    sb_i64 part = team.number / teams.outputs;
    team.output = teams.first_output + (team.number - part * teams.outputs);
    team.busy = part < teams.stage.parts;
    team.begin = part * teams.stage.part_length;
    team.end = team.busy ? sb_lesser(team.begin + teams.stage.part_length, teams.stage.length)
                         : team.begin;
    return team;
}

/* Of the longest part, so that it is the same for all of a warp's teams. */
SB_INLINE sb_i64 sb_team_steps(const sb_teams &teams, int items_a_step)
{
    return sb_divide_up(sb_lesser(teams.stage.part_length, teams.stage.length), items_a_step);
}

/* Where the launch before this one left the fold of one of the team's parts. */
SB_INLINE sb_i64 sb_fold_place(const sb_teams &teams, const sb_team &team, sb_i64 part)
{
    return part * teams.outputs + (team.output - teams.first_output);
}

/* Calls work(team) in every lane of a warp that has a busy team. Only the first LANES lanes of a
   warp belong to teams. Where few teams of one lane are busy, and their parts are long, those lanes
   all work on each part in turn. */
template <int LANES, typename Work>
SB_INLINE void sb_for_each_team(const sb_teams &teams, Work work)
{
    const int lane = sb_warp_lane(), few = LANES / 4;
    const sb_i64 threads = sb_team_threads(teams), warps = sb_thread_count() / SB_WARP_LANES;
    bool may_share = teams.stage.lanes == 1 &&
                     sb_lesser(teams.stage.part_length, teams.stage.length) >= LANES * SB_TERM_RUN;
    for (sb_i64 first = sb_thread_index() / SB_WARP_LANES * LANES; first < threads;
         first += warps * LANES) {
        sb_team team = sb_team_of(teams, lane < LANES ? first + lane : threads);
        if (team.busy && sb_is_present(&teams.only) &&
            !sb_is_undecided(sb_fetch_item(teams.only, team.output), teams.only)) {
            team.busy = false;
            team.end = team.begin;
        }
        __syncwarp(); /* another lane may overwrite what this one has just read */
        unsigned busy = __ballot_sync(SB_WHOLE_WARP, team.busy);
        bool share = may_share && __popc(busy) <= few;
        for (; busy; busy = share ? busy & (busy - 1) : 0) {
            if (share) {
                team = sb_team_of(teams, first + __ffs((int)busy) - 1);
                team.lane = lane;
                team.lanes = LANES;
            }
            work(team);
        }
    }
}

SB_INLINE sb_term_reader sb_team_reader(const sb_reduce_plan &plan, sb_partner partner,
                                        const sb_team &team)
{
    sb_i64 origin = team.output * plan.terms;
    return {plan, partner, origin + team.begin + team.lane * SB_TERM_RUN, origin + team.end,
            team.lanes * SB_TERM_RUN};
}

SB_INLINE bool sb_is_all_decided(const sb_teams &teams) { return teams.doubt && !*teams.doubt; }

SB_INLINE void sb_raise_doubt(const sb_teams &teams)
{
    if (teams.doubt)
        atomicOr(teams.doubt, 1ULL);
}

SB_INLINE void sb_put_result(const sb_reduce_plan &plan, sb_i64 output, sb_decision result)
{
    sb_format format = (sb_format)plan.out.kind;
    sb_put_item(sb_locate(plan.out, output).address, sb_encode(result, format), format);
}

#endif
