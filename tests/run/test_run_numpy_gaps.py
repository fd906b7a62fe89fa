"""Under `samebits run`, what NumPy and SciPy do is covered, or stops the program."""

import numpy as np
import pytest

from numpy_calls import evaluate, run

pytestmark = pytest.mark.xdist_group("run-numpy-gaps")

SETUP = """
import scipy, samebits as sb
from scipy import cluster, fft, fftpack, integrate, interpolate, linalg, ndimage, optimize, signal
from scipy import sparse, spatial, special, stats
from scipy.special import cython_special
from samebits._program import watch
assert not watch.gaps
x, m = np.arange(1.0, 5), np.eye(4) + 1
z, long, large = x.astype(complex), x.astype(np.longdouble), np.ones(100_000, np.longdouble)
long_z = z.astype(np.clongdouble)
"""

LONG, LONG_COMPLEX = np.dtype(np.longdouble).name, np.dtype(np.clongdouble).name

# Each with words that its message must have.
GAPS = {
    "np.fft.rfft(long)": f"numpy.fft.rfft|{LONG}",
    "np.fft.ifft2(long_z[None])": "numpy.fft.ifft2",
    "long * long": f"numpy.multiply|{LONG}",
    "np.exp(long_z)": f"numpy.exp|{LONG_COMPLEX}",
    "abs(long_z)": f"numpy.absolute|{LONG_COMPLEX}",
    "np.exp(x, dtype=np.longdouble)": f"numpy.exp|{LONG}",
    "large[::2] * x[0].astype('f4')": "numpy.multiply",
    "large.astype('c8') + large": "numpy.add",
    "large.reshape(2, -1).sum(0)": f"numpy.add|{LONG}",
    "long_z.mean()": "numpy.add",
    "long_z.prod()": "numpy.multiply",
    "long.cumprod()": "numpy.multiply",
    "long_z.var(dtype=float)": LONG_COMPLEX,
    "np.add.reduceat(long, [0])": "numpy.add",
    "np.add.at(long.copy(), [0], 1)": "numpy.add",
    "np.add.at(z.copy(), [0], long_z[0])": "numpy.add",
    "np.multiply.outer(long, z)": "numpy.multiply",
    "long @ long": "numpy.matmul",
    "long_z.dot(x)": f"numpy.dot|{LONG_COMPLEX}",
    "np.vdot(long, z)": "numpy.vdot",
    "np.inner(long, long)": "numpy.inner",
    "np.einsum('i->', long)": "numpy.einsum",
    "np.convolve(long, x)": "numpy.convolve",
    "np.linalg.norm(long_z, axis=0)": "numpy.linalg.norm",
    "z[0] * long[1]": f"numpy.multiply|{LONG_COMPLEX}",
    "2 ** long[1]": "numpy.power",
    "z[0] / long_z[1]": "numpy.divide",
    "abs(long_z[0])": "numpy.absolute",
    "long + 1": "numpy.add",
    "x.sum(dtype=np.longdouble)": "numpy.add",
    "1 / long[2]": "numpy.divide",
    "fft.fft(long)": f"scipy.fft.fft|{LONG}",
    "fft.dct(long)": "scipy.fft.dct",
    "fftpack.rfft(long)": "scipy.fftpack.rfft",
    "signal.fftconvolve(long, long)": "scipy.signal.fftconvolve",
    "special.logsumexp(long)": LONG,
}

NO_GAPS = [
    "(long_z.conj(), -long, long == long, long.astype('c8'), np.isnan(long), np.sort(long))",
    "(str(z), str(long))",
    "(np.finfo(np.longdouble).eps, np.einsum('i->i', z), np.fft.fftfreq(4), fft.next_fast_len(9))",
    "(np.arange(4) @ np.arange(4), np.linalg.matrix_power(m, 3), linalg.toeplitz(x))",
    "(stats.beta.cdf(0.3, 2, 3), stats.poisson.pmf(3, x), stats.chi2.sf(x, 2), special.psi(x))",
    "(integrate.quad(np.exp, 0, 1), optimize.brentq(np.log, 0.5, 2), sparse.csr_array(m) @ x)",
    "(special.jv(0.5, x), cython_special.jv(0.5, 1.0), special.gamma(z), special.expit(long))",
    "(np.linalg.eigvals(m.astype(complex)), linalg.schur(m, 'complex'), linalg.sqrtm(-m))",
    "interpolate.PchipInterpolator(x, x)(1.5)",
    "(np.linalg.norm(m, 2), np.polyfit(x, x, 1), np.linalg.eig(m), np.linalg.solve(m, z))",
    "(linalg.lapack.sgesv(m, x), linalg.expm(m), linalg.sqrtm(m), cluster.vq.vq(m, m))",
    "optimize.minimize(sum, x, (), 'trust-krylov', np.exp, np.diag).x",
    "sb.allow()(lambda: (long * z, long[0] * 2, fft.fft(long)))()",
    "import pandas, matplotlib.figure; 0",
]


@pytest.fixture(scope="module")
def outcomes():
    return evaluate(SETUP, [*GAPS, *NO_GAPS])


@pytest.mark.parametrize(("line", "call"), list(enumerate(GAPS, 1)))
def test_a_gap_names_the_operation_its_dtype_and_the_line(outcomes, line, call):
    error = outcomes[call].error or ""
    assert error.startswith(f"UncoveredError: call:{line}: ")
    assert all(word in error for word in GAPS[call].split("|"))


@pytest.mark.parametrize("call", NO_GAPS)
def test_these_are_no_gaps(outcomes, call):
    if "pandas" in call:
        pytest.importorskip("pandas")
    assert outcomes[call].error is None


def test_with_a_warning_a_gap_gives_the_librarys_result():
    warned, plain = (evaluate(SETUP, GAPS, options) for options in (["--uncovered", "warn"], None))
    for call in GAPS:
        assert warned[call].error is plain[call].error is None, call
    for call in (
        "long * long",
        "long.cumprod()",
        "z[0] * long[1]",
        "2 ** long[1]",
        "fft.fft(long)",
    ):
        assert repr(warned[call]) == repr(plain[call])


def test_a_gap_stops_a_program_before_it_writes(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import numpy as np\nz = np.ones(9, np.longdouble)\n"
        "try: z *= 2\nexcept Exception: print('hidden')\nfinally: print(z[0])"
    )
    done = run(script)
    assert (done.returncode, done.stdout) == (3, b"1.0\n")
    assert f"script.py:3: numpy.multiply on {LONG} is not covered" in done.stderr.decode()
