"""Decides what becomes of each loop of scipy.special. One that no list names is reported."""

# ruff: noqa: SIM905 (a literal would take a line for each name)

from .ufuncs import KEPT, REPORTED
from .values import UNCOVERED_TYPES

REPLACED = {
    **{name: name for name in ("erf", "erfc", "exp2", "exp10", "expm1", "log1p", "cbrt")},
    "expit": "sigmoid",
    "gamma": "tgamma",
    "gammaln": "lgamma",
    "_sinpi": "sinpi",
    "_cospi": "cospi",
}

# On real arguments, these use only real arithmetic and the functions that our libm replaces, as a
# test checks. Others, such as jv and betaincc, call the system's complex or long double functions.
FROM_LIBM = frozenset(
    """
    _beta_pdf _beta_ppf _binom_cdf _binom_isf _binom_pmf _binom_ppf _binom_sf _cauchy_isf
    _cauchy_ppf _cosine_cdf _cosine_invcdf _factorial _gen_harmonic _hypergeom_cdf _hypergeom_mean
    _hypergeom_pmf _hypergeom_sf _hypergeom_skewness _hypergeom_variance _igam_fac _iv_ratio
    _iv_ratio_c _kolmogc _kolmogci _kolmogp _lanczos_sum_expg_scaled _landau_cdf _landau_isf
    _landau_pdf _landau_ppf _landau_sf _lgam1p _log1mexp _log1pmx _nbinom_cdf _nbinom_isf
    _nbinom_kurtosis_excess _nbinom_mean _nbinom_pmf _nbinom_ppf _nbinom_sf _nbinom_skewness
    _nbinom_variance _ncf_isf _ncf_kurtosis_excess _ncf_mean _ncf_pdf _ncf_sf _ncf_skewness
    _ncf_variance _nct_kurtosis_excess _nct_mean _nct_skewness _nct_variance _ncx2_isf _ncx2_pdf
    _ncx2_sf _normalized_gen_harmonic _riemann_zeta _scaled_exp1 _smirnovc _smirnovci _smirnovp
    _spherical_in _spherical_in_d _spherical_yn _spherical_yn_d _stirling2_inexact _zeta agm bdtr
    bdtrc bdtri bdtrik bdtrin bei beip ber berp besselpoly beta betainc betainccinv betaincinv
    betaln binom boxcox boxcox1p btdtria btdtrib chdtr chdtrc chdtri chdtriv chndtr chndtridf
    chndtrinc chndtrix cosdg cosm1 cotdg dawsn ellipe ellipeinc ellipj ellipk ellipkinc ellipkm1
    elliprc elliprd elliprf elliprg elliprj entr erfcinv erfcx erfi erfinv eval_chebyc eval_chebys
    eval_chebyt eval_chebyu eval_gegenbauer eval_hermite eval_hermitenorm eval_jacobi eval_legendre
    eval_sh_chebyt eval_sh_chebyu eval_sh_jacobi eval_sh_legendre exp1 expi expn exprel fdtr fdtrc
    fdtri fdtridfd fresnel gammainc gammaincc gammainccinv gammaincinv gammasgn gdtr gdtrc gdtria
    gdtrib gdtrix huber hyp0f1 hyp1f1 hyp2f1 hyperu i0 i0e i1 i1e inv_boxcox inv_boxcox1p it2i0k0
    it2j0y0 it2struve0 itairy iti0k0 itj0y0 itmodstruve0 itstruve0 iv j0 j1 k0 k0e k1 k1e kei keip
    ker kerp kl_div kolmogi kolmogorov legendre_p log_expit log_ndtr log_wright_bessel loggamma
    logit lpmv modstruve nbdtr nbdtrc nbdtri nbdtrik nbdtrin ncfdtr ncfdtri ncfdtridfd ncfdtridfn
    ncfdtrinc ndtr ndtri ndtri_exp nrdtrimn nrdtrisd owens_t pdtr pdtrc pdtri pdtrik poch
    powm1 pseudo_huber psi radian rel_entr rgamma round shichi sici sindg smirnov smirnovi spence
    stdtr stdtridf stdtrit tandg tklmbda wright_bessel wrightomega xlog1py xlogy y0 y1 yn zetac
    """.split()
)


def policy(name: str, types: str) -> str:
    if set(types) & set(UNCOVERED_TYPES):
        return REPORTED
    return KEPT if name in FROM_LIBM else REPLACED.get(name, REPORTED)
