/* logsumexp. Its second tier takes a launch for each pass. */
#include <samebits/softmax/logsumexp.h>
#include <samebits/softmax/logsumexp_long.h>

#include "fold.cuh"

struct sb_logsumexp_fold : sb_fold {
    sb_exp_sum sum;
    sb_vf64 m;

    SB_METHOD void start(const sb_teams &teams, sb_i64 output)
    {
        sum = sb_empty_exp_sum();
        m = teams.largest[output];
    }

    SB_METHOD void add(const sb_reduce_plan &, sb_vf64 x, sb_vf64)
    {
        sb_logits term = {&x, false};
        sum = sb_exp_sum_merge(sum, sb_logsumexp_terms(term, 1, m));
    }

    SB_METHOD void merge(const sb_reduce_plan &, const sb_logsumexp_fold &later)
    {
        sum = sb_exp_sum_merge(sum, later.sum);
    }

    SB_METHOD sb_decision finish(const sb_reduce_plan &plan, const sb_teams &, sb_i64) const
    {
        sb_attempt attempt = sb_logsumexp_attempt(sum, m, sb_out_format(plan));
        return {sb_canonical(attempt.value), attempt.undecided};
    }
};

static_assert(sizeof(sb_long_pass) == SB_KERNEL_PASS_BYTES, "the host allocates these");
static_assert(SB_LOGSUMEXP_FIRST_WORDS << (SB_KERNEL_PASSES - 1) == SB_LOGSUMEXP_MOST_WORDS,
              "the host launches every pass");

struct sb_long_logsumexp_fold : sb_fold {
    sb_long_sum sum;
    sb_long_pass pass;

    static SB_METHOD sb_long_pass &next_pass(const sb_teams &teams, sb_i64 output)
    {
        return ((sb_long_pass *)teams.passes)[output - teams.first_output];
    }

    SB_METHOD void start(const sb_teams &teams, sb_i64 output)
    {
        pass = teams.is_first_pass ? sb_first_long_pass(teams.largest[output])
                                   : next_pass(teams, output);
    }

    SB_METHOD void add(const sb_reduce_plan &, sb_vf64 x, sb_vf64)
    {
        sb_long_sum_add(&sum, (double)x, &pass);
    }

    SB_METHOD void merge(const sb_reduce_plan &, const sb_long_logsumexp_fold &later)
    {
        sb_long_sum_merge(&sum, &later.sum);
    }

    SB_METHOD sb_decision finish(const sb_reduce_plan &plan, const sb_teams &teams, sb_i64 output)
    {
        double result;
        bool decided =
            sb_long_sum_round(&sum, &pass, teams.largest[output], sb_out_format(plan), &result);
        next_pass(teams, output) = pass;
        return {result, !decided};
    }
};
