/* The terms of a reduction. A first tier reads them a run at a time. A second tier reads them one
   by one, which takes a fraction of the time to compile. */
#ifndef SAMEBITS_KERNELS_TERMS_CUH
#define SAMEBITS_KERNELS_TERMS_CUH

#include "runs.cuh"

enum { SB_TERM_RUN = 8 };

/* What goes with each term x. */
enum sb_partner { SB_NO_PARTNER, SB_FACTOR, SB_IMAGINARY_PART };

SB_INLINE const sb_view &sb_partner_view(const sb_reduce_plan &plan, sb_partner partner)
{
    return partner == SB_FACTOR ? plan.y : plan.x;
}

SB_INLINE sb_i64 sb_partner_item(const sb_reduce_plan &plan, sb_partner partner, sb_i64 item)
{
    return partner == SB_FACTOR ? item : item + plan.outputs * plan.terms;
}

SB_OUTLINE sb_vf64 sb_read_term(const sb_view &view, sb_i64 item)
{
    sb_vf64 value = sb_decode(sb_fetch_item(view, item), view, view.kind);
    return sb_altered(value, view.alterations[item & 1]);
}

/* Whether a `nan` function leaves out an item because of its other part. */
SB_INLINE bool sb_has_nan_part(const sb_reduce_plan &plan, sb_i64 item)
{
    return plan.skip_nan == SB_SKIP_EITHER_NAN && sb_nan_lanes(sb_read_term(plan.y, item));
}

/* Reads the term at an item of the plan's views, and its partner. Returns whether it counts. */
SB_INLINE bool sb_read_one(sb_vf64 *x, sb_vf64 *y, const sb_reduce_plan &plan, sb_partner partner,
                           sb_i64 item)
{
    if (!sb_kept_items(plan.where, item, 1))
        return false;
    *x = *y = sb_read_term(plan.x, item);
    if (partner)
        *y = sb_read_term(sb_partner_view(plan, partner), sb_partner_item(plan, partner, item));
    return !(plan.skip_nan && sb_nan_lanes(*x)) && !sb_has_nan_part(plan, item);
}

/* A run of terms and their partners, with a bit for each that counts. */
struct sb_term_run {
    sb_vf64 x[SB_TERM_RUN], y[SB_TERM_RUN];
    unsigned kept;

    /* The same, with x = gap and y = +0 in those that do not count. */
    SB_METHOD sb_term_run filled(double gap) const
    {
        sb_term_run terms = *this;
        if (kept == (1U << SB_TERM_RUN) - 1)
            return terms;
        SB_UNROLL
        for (int i = 0; i < SB_TERM_RUN; i++) {
            terms.x[i] = sb_select(kept >> i & 1, x[i], gap);
            terms.y[i] = sb_select(kept >> i & 1, y[i], 0);
        }
        return terms;
    }
};

typedef sb_run<SB_TERM_RUN> sb_term_words;

/* Loads one operand's runs. A thread waits for a run only when it decodes it. Only vector loads
   may write to `ahead`: with any other, ptxas copies its registers, and so waits at once. */
struct sb_term_loader {
    const sb_view &view;
    sb_place place; /* of the last run */
    sb_term_words ahead;

    /* It lowers `in_vectors` to the number of items from there on that load_ahead can take. */
    SB_METHOD sb_term_words load(sb_i64 item, int count, sb_i64 *in_vectors)
    {
        place = sb_locate(view, item);
        bool is_vector = SB_KERNEL_KIND == SB_FLOAT32 ? sb_is_vector<sb_u32, SB_TERM_RUN>(place)
                                                      : sb_is_vector<sb_u64, SB_TERM_RUN>(place);
        *in_vectors = is_vector ? sb_lesser(*in_vectors, place.even) : 0;
        return sb_fetch_from<SB_TERM_RUN>(place, view, item, count);
    }

    /* The run that lies so many items after the last one. */
    SB_METHOD void load_ahead(int items)
    {
        place.address += items * sb_format_bytes(SB_KERNEL_KIND);
        ahead = SB_KERNEL_KIND == SB_FLOAT32 ? sb_fetch_vector<sb_u32, SB_TERM_RUN>(place.address)
                                             : sb_fetch_vector<sb_u64, SB_TERM_RUN>(place.address);
    }

    /* The same run, but only as far as the cache, which takes no registers. It must follow `load`.
       Items that lie side by side share their cache lines with those of the next lanes. */
    SB_METHOD void prefetch(int items) const
    {
        if (items + SB_TERM_RUN > place.even)
            return;
        sb_prefetch_item(place.address + items * place.stride);
        if (place.stride == view.item_bytes)
            return;
        SB_UNROLL
        for (int i = 1; i < SB_TERM_RUN; i++)
            sb_prefetch_item(place.address + (items + i) * place.stride);
    }
};

/* A lane's share of an output's terms: a run at every `step`, from item `first` up to `end`. The
   next run is on its way while the caller adds this one. */
struct sb_term_reader {
    const sb_reduce_plan &plan;
    const sb_partner partner;
    sb_i64 first;
    const sb_i64 end;
    const int step;
    sb_term_loader x = {plan.x}, y = {sb_partner_view(plan, partner)};
    sb_i64 vectors_end = 0;

    /* There are registers for 64 bytes. */
    SB_METHOD bool is_loaded_ahead(sb_i64 item) const
    {
        bool has_room = SB_KERNEL_KIND == SB_FLOAT32 || (SB_KERNEL_KIND == SB_FLOAT64 && !partner);
        return has_room && item + SB_TERM_RUN <= vectors_end;
    }

    SB_METHOD sb_term_run decode(const sb_term_words &xs, const sb_term_words &ys, int count) const
    {
        sb_term_run terms = {};
        sb_decode_terms(terms.x, xs, x.view);
        if (partner)
            sb_decode_terms(terms.y, ys, y.view);
        terms.kept = sb_kept_items(plan.where, first, count);
        if (plan.skip_nan) {
            SB_UNROLL
            for (int i = 0; i < SB_TERM_RUN; i++)
                terms.kept &= ~((unsigned)sb_nan_lanes(terms.x[i]) << i);
        }
        if (sb_takes_parts() && plan.skip_nan == SB_SKIP_EITHER_NAN) {
            SB_ROLLED
            for (int i = 0; i < count; i++)
                terms.kept &= ~((unsigned)sb_has_nan_part(plan, first + i) << i);
        }
        return terms;
    }

    /* Past the end, no term counts. */
    SB_METHOD sb_term_run next()
    {
        int count = SB_TERM_RUN;
        sb_term_words xs = x.ahead, ys = y.ahead;
        if (!is_loaded_ahead(first)) {
            count = sb_run_length<SB_TERM_RUN>(end - first);
            if (!count)
                return {};
            sb_i64 in_vectors = end - first;
            xs = x.load(first, count, &in_vectors);
            if (partner)
                ys = y.load(sb_partner_item(plan, partner, first), count, &in_vectors);
            vectors_end = first + in_vectors;
            if (!is_loaded_ahead(first + step) && first + step + SB_TERM_RUN <= end) {
                x.prefetch(step);
                if (partner)
                    y.prefetch(step);
            }
        }
        sb_term_run terms = decode(xs, ys, count);
        first += step;
        if (is_loaded_ahead(first)) {
            x.load_ahead(step);
            if (partner)
                y.load_ahead(step);
        }
        return terms;
    }
};

#endif
