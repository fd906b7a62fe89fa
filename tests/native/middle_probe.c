/* The middle path's approximations. `out` gets four doubles that add up to one, and its bound. */
#include <samebits/middle/excess.h>

/* The other term is far below the bound. */
void term(double x, double *out)
{
    sb_excess sum = sb_empty_excess();
    sb_excess_add(&sum, x, -SB_INFINITY);
    const double found[] = {sum.ones, sum.rest.levels[0], sum.rest.levels[1], sum.rest.levels[2],
                            sum.rest.lost};
    SB_COPY(out, found, sizeof found);
}

void series(int number, double u, double y, double *out)
{
    const sb_variable x = sb_variable_of(u);
    const sb_series all[] = {sb_exp_near_zero(x),        sb_expm1_near_zero(x),
                             sb_log1p_near_zero(x),      sb_sigmoid_near_zero(x),
                             sb_cosine_near_zero(x, 1),  sb_cosine_near_zero(x, -1),
                             sb_power_near_one(1 + u, y)};
    const sb_series one = all[number];
    const double found[] = {one.first, one.second.hi, one.second.lo, one.tail,
                            one.error + sb_abs(one.tail) * SB_SERIES_ERROR};
    SB_COPY(out, found, sizeof found);
}
