/* The fixed sum, the fixed vecdot and the product. A fold is a subtree. */
#include <samebits/sum/tree.h>

#include "fold.cuh"

struct sb_tree_fold : sb_fold {
    static constexpr bool is_ordered = true;
    static constexpr bool takes_runs = true;

    sb_vf64 root;
    sb_vf64 exponent; /* what a product has had taken out of its root */
    sb_u64 has_terms;

    static SB_METHOD bool multiplies() { return SB_KERNEL_REDUCTION == SB_PROD; }

    static SB_METHOD sb_partner partner(const sb_reduce_plan &)
    {
        return SB_KERNEL_REDUCTION == SB_FIXED_DOT ? SB_FACTOR : SB_NO_PARTNER;
    }

    static SB_METHOD sb_vf64 join(sb_vf64 left, sb_vf64 right, sb_format format)
    {
        return multiplies() ? left * right : sb_narrowed(left + right, format);
    }

    SB_METHOD void start(const sb_teams &, sb_i64)
    {
        root = sb_gap(SB_KERNEL_REDUCTION);
        exponent = 0;
        has_terms = 0;
    }

    SB_METHOD void add_run_as(const sb_term_run &terms, bool paired, sb_format format)
    {
        sb_vf64 nodes[SB_TERM_RUN];
        SB_UNROLL
        for (int i = 0; i < SB_TERM_RUN; i++) {
            sb_vf64 leaf = paired ? sb_narrowed(terms.x[i] * terms.y[i], format) : terms.x[i];
            nodes[i] = multiplies() ? sb_take_exponent(leaf, &exponent) : leaf;
        }
        SB_UNROLL
        for (int step = 1; step < SB_TERM_RUN; step *= 2) {
            SB_UNROLL
            for (int i = 0; i < SB_TERM_RUN; i += 2 * step)
                nodes[i] = join(nodes[i], nodes[i + step], format);
        }
        root = nodes[0];
        has_terms = terms.kept;
    }

    /* The fold has no terms yet. */
    SB_METHOD void add_run(const sb_reduce_plan &plan, const sb_term_run &given)
    {
        sb_term_run terms = given.filled(sb_gap(SB_KERNEL_REDUCTION));
        if (multiplies() || plan.format == SB_FLOAT64)
            add_run_as(terms, partner(plan), SB_FLOAT64);
        else
            add_run_as(terms, partner(plan), SB_FLOAT32);
    }

    SB_METHOD void merge(const sb_reduce_plan &plan, const sb_tree_fold &later)
    {
        root = plan.format == SB_FLOAT64 ? join(root, later.root, SB_FLOAT64)
                                         : join(root, later.root, SB_FLOAT32);
        has_terms |= later.has_terms;
        if (multiplies()) {
            exponent = exponent + later.exponent;
            root = sb_take_exponent(root, &exponent);
        }
    }

    SB_METHOD sb_decision finish(const sb_reduce_plan &, const sb_teams &, sb_i64) const
    {
        return sb_decided(multiplies() ? sb_restore_exponent(root, exponent)
                                       : sb_select(has_terms, root, 0));
    }
};
