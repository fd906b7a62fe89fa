"""Under `samebits run`, a program has the same bits with CuPy as with NumPy, or it stops.

The real CuPy runs on the mock GPU. The tests of the NumPy layer hold NumPy's bits to the oracle.
cupy_calls.py has the inputs.
"""

import importlib.util
import re
import sys
import textwrap

import pytest

import mock_gpu
from cupy_calls import compare

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("run-cupy")]

FEW_BYTES = 32  # fewer than any input has: only flags and lengths may come to the host


def lines(text):
    """One that is indented further goes on from the one before."""
    return re.sub(r"\n +", " ", textwrap.dedent(text)).strip().splitlines()


UFUNCS = lines("""
    x + y, x * 2, 1 - x, x / 3, 2**x, x**y, x**2, u**-1, u**0.5, x[::-2] * y[::2], m.T + 1
    f * 0.1 + f, f * 1e-39, f + x, f * np.float64(0.1), h * h, k / 3, k * 0.5
    xp.exp(f), np.tanh(x), xp.exp(1.0), xp.exp(k.astype("i2"))
    xp.add(x, 1, dtype="f4"), xp.add(k, k, dtype=float), xp.add(k, k, out=x), xp.add.outer(y, y)
    f += x; u **= 0.5; z **= 0.5; m[:, 0] /= 3; f, u, z, m
    s = u[1]; s**0.5, s * 2, s.astype("f4")
    u % v, u // v, xp.fmod(u, v), uf % vf, uf // vf, uh % vh
    xp.maximum(u, v), xp.minimum(u, v), xp.fmax(uf, vf), xp.fmin(uh, vh)
    -u, +u, abs(uf), xp.copysign(uh, vh), -uv, uv.conj()
    xp.floor(u), xp.rint(uf), xp.sign(u), xp.heaviside(u, v), xp.deg2rad(uf), xp.degrees(uh)
    u < v, uf == vf, uf > 1e-41, k < x, uv == uv, xp.isnan(uv), xp.signbit(u)
    k << 70, k // 0, k % -2, k**2, k.clip(0, 3), k.sum(), k.cumsum()
    u.clip(0, 1), xp.clip(uf, -0.0, 0.0), xp.clip(u, 0, None), k.clip(0.5, 3)
    x.round(2), f.round(-1), xp.round(h, 1), x.round()
    z * w, z / w, z + 1, z * x, abs(z), xp.exp(z), xp.angle(z), z**2, uv**3, uv**-1, z**0.3
    scipy("special").erf(f), __import__("cupyx").rsqrt(f) if gpu else sb.rsqrt(f)
    g = lambda a, b: xp.exp(a) * b + a % b; (cupy.fuse(g) if gpu else g)(f, f[::-1])
""")

COPIES = lines("""
    [u.astype(code) for code in "efFbBhiqQ?"], uf.astype("d"), uh.astype("f"), uf.astype("e")
    uv.astype("F"), uv.astype("d"), k.astype("i4").astype("e"), k.astype("D")
    xp.where(u > 0, uf, 0.1), xp.where(u > 0, uf, v), xp.where(x > 0, 1, 2.5)
    a = xp.zeros(3); a[...] = -0.0; a, xp.asarray(-0.0), xp.full(2, -0.0), xp.full(2, -2.7, int)
    a = xp.zeros(6); a[i] = x; m[:, i[:6] - 6] = m; a, m
    x[1:] = x[:-1]; x[x > 0] = 0; y[2:] += 1; xp.copyto(f[1:], f[:-1]); x, y, f
    x.take(i, out=x), xp.choose(i % 2, m.reshape(2, 12)[:, :1], out=m.reshape(24))
    xp.putmask(k, k < 5, k[::-1]); y.flat[1:] = y[:-1].copy(); y.flat[:2] = y[3]; k, y
    xp.asfortranarray(u.reshape(20, 20)).T
    xp.concatenate([uf, u]), xp.roll(m, 1, 1), xp.pad(m, 1), xp.nan_to_num(u), xp.diff(x)
""")

REDUCTIONS = lines("""
    x.sum(), m.sum(0), t.T.sum(1), xp.mean(m, 1, keepdims=True), k.mean(), k.sum(dtype="d")
    x[:0].sum(), z.sum(), m.trace(), xp.add.reduce(m), m.sum(0, out=f[:6])
    m.var(), xp.std(x, ddof=1), x.prod(), xp.min(u), xp.ptp(x)
    xp.nansum(holed), xp.nanmean(holed), xp.nanmax(holed.T[:, :1], 1), xp.nancumsum(holed)
    x.cumsum(), xp.cumsum(m, 1), xp.add.accumulate(x)
    xp.add.at(x, i, y); xp.subtract.at(m, (slice(None), i), 0.1); x, m, xp.bincount(i, y)
    xp.linalg.norm(x), xp.linalg.norm(x, 3), xp.linalg.norm(x, np.inf), xp.linalg.norm(z)
    u.argmax(), u.argmin(), m.argmax(1), xp.searchsorted(xp.sort(u), v)
    xp.sort(u), xp.argsort(uf), xp.sort(m, 0), xp.partition(x, 3), xp.argpartition(k, 3)
    xp.average(x, weights=y), xp.cov(m), xp.corrcoef(m), xp.gradient(m, 0.1), xp.trapezoid(x, y)
    xp.polyval(x[:3], y), xp.cross(m[:, :3], m[:, 3:]), xp.isclose(x, y), xp.allclose(x, x)
    xp.sinc(x)
""")

PRODUCTS = lines("""
    long @ long.T, t @ q, xp.matmul(f, x), xp.dot(x, y), xp.inner(m, m), xp.vdot(z, w)
    xp.outer(x, y), xp.tensordot(t, t, ([1, 0], [1, 0])), xp.linalg.matrix_power(q, 3)
    xp.einsum("ij,kj", long, long), xp.einsum("ii", q), xp.einsum("ij,jk,kl->li", q, q, m)
    xp.einsum("ij,jk,kl->il", q, q, m, optimize=True)
    xp.convolve(x, y[:3]), xp.convolve(x[:4], y[:4], "same"), xp.correlate(y[:3], x, "same")
""")

TRANSFORMS = lines("""
    xp.fft.fft(z), xp.fft.rfft2(m), xp.fft.irfft(z, 8), xp.fft.ihfft(x), xp.fft.fft(k)
    xp.fft.ifft(m, axis=0, norm="ortho"), scipy("fft").ihfft(x), scipy("fft").dct(x)
""")

KERNELS = lines("""
    cupy.ElementwiseKernel("T x, T y", "T z", "z = tanh(x * 0.1f) * x + y")(uf, vf) if gpu
        else np.tanh(uf * 0.1) * uf + vf
    cupy.ElementwiseKernel("T x, T y", "T z", "z = x * y;z *= x")(z, w) if gpu else z * w * z
    cupy.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0")(m, axis=1) if gpu
        else np.sqrt((m * m).sum(1))
    cupy.ReductionKernel("S x, U w, U c", "U y", "x * w", "a + b", "y = a * c", "0",
        reduce_type="double")(f, x, 0.3) if gpu else (f * x).sum() * 0.3
    mean = "y = a / (_in_ind.size() / _out_ind.size())";
        cupy.ReductionKernel("T x", "T y", "x", "a + b", mean, "0")(m, axis=1) if gpu
        else m.sum(1) / 6
    cupy.ReductionKernel("T x", "T y", "abs(x)", "max(a, b)", "y = a", "0")(x) if gpu
        else abs(x).max()
    raw("y = sin(x) * x + x / 3", x, options=("--use_fast_math",)) if gpu else np.sin(x) * x + x / 3
    raw("y = std::exp(float(x)) + exp(1.25) + fmodf(x, 0.3f)", x, options=("-std=c++11",)) if gpu
        else np.exp(f) + np.exp(1.25) + f % np.copysign(np.float32(0.3), f)
    raw("double y0, norm;sincos(x, &y0, &norm);y = sb_add_f64(y0, norm)", x,
        "#include <samebits/inline.h>") if gpu else np.sin(x) + np.cos(x)
    module = cupy.RawModule(code="template <class T> __global__ void cube(T *x) { *x *= *x * *x;}",
        name_expressions=["cube<float>"]); a = xp.array([1e-14], "f4");
        gpu and module.get_function("cube<float>")((1,), (1,), (a,)); a if gpu else a * (a * a)
""")

# NumPy's side is samebits.random.
DRAWS = lines("""
    r, g = cupy.random, sb.random.Generator(5); r.seed(5);
        [r.rand(3), r.randn(2, 2), r.uniform(0, 2, 3), r.randint(9, size=4), r.permutation(x),
        r.lognormal(1, 2, 3), r.choice(x, 2), r.exponential(2, 3, "f4")] if gpu
        else [g.random(3), g.normal(size=(2, 2)), g.uniform(0, 2, 3), g.integers(9, size=4),
        g.permutation(x), np.exp(g.normal(1, 2, 3)), x[g.integers(24, size=2)],
        g.exponential(2, 3).astype("f4")]
    r = (cupy.random.default_rng if gpu else sb.random.Generator)([5, 6]);
        r.random(3, "f4"), r.standard_normal(4), r.integers(9, size=3), r.uniform(1, 2, 3)
""")

ON_GPU = UFUNCS + COPIES + REDUCTIONS + PRODUCTS + TRANSFORMS + KERNELS + DRAWS

ON_HOST = lines("""
    xp.linalg.solve(q, m), xp.linalg.svd(m), xp.linalg.eigh(q + q.T), xp.linalg.det(q)
    xp.linalg.lstsq(m.T, x[:6], rcond=None), xp.linalg.norm(m, 2), xp.polyfit(x, y, 2)
    xp.linspace(0, 1, 7), xp.arange(0, 1, 0.1), xp.hanning(9), xp.mgrid[0:1:4j, 0:3]
    xp.median(x), xp.histogram(x), xp.unique(u), xp.unique_values(k), xp.kron(q, q)
    xp.percentile(x, xp.array([1, 50.0]), out=y[:2]), y, xp.interp(x, xp.sort(y), x)
    x.cumprod(), z.prod(), xp.add.reduceat(x, [0, 5]), xp.pad(m, 1, "mean"), k.round(-1)
    xp.pad(x, 1, constant_values=-0.0)
    xp.divmod(u, v), xp.ldexp(x, k), xp.fmod(k * 2**58 + 1, 7), xp.log10(z), z**w, xp.i0(x)
    uv < uv[::-1], uv.argmax(), xp.sort(z), xp.fft.fftfreq(8, 0.1), xp.fft.fft(h)
    xp.maximum.at(x, i, y); xp.put(y, i, f); x, y
    b = x.astype(__import__("ml_dtypes").bfloat16); b[:2] = -0.0; b, b + b, b.astype("f4")
    scipy("special").yn(2, abs(x)), scipy("ndimage").gaussian_filter(m, 1.0)
    scipy("fftpack").rfft(x), scipy("stats").zscore(x), scipy("ndimage").mean(m)
    labels = xp.zeros((4, 6), "i4"); scipy("ndimage").label(m > 0, output=labels), labels
    scipy("ndimage").distance_transform_edt(m > 0, distances=m); m
    xp.nansum(k, 0, float), xp.nansum(k)
    k @ k, u.reshape(20, 20).get(order="F") if gpu else u.reshape(20, 20)
    key = sb.random.Generator(7).integers(2**64, size=2, dtype="u8");
        r = cupy.random.RandomState(7) if gpu else np.random.Generator(np.random.Philox(key=key));
        r.gamma(abs(x), 2)
""")

# Each with words that its message must have.
GAPS = {
    'raw("atomicAdd(ys, x)", x)': "RawKernel on float64 is not covered (its PTX has atom.global",
    'raw("auto *w = (unsigned long long *)ys;atomicCAS(w, *w, __double_as_longlong(y + x))", x)': (
        "its PTX has atom.global.cas"
    ),
    'raw("y = __expf(x)", x)': "its PTX has ex2.approx",
    'raw("y = j0(x) + sin(x)", x)': "it calls j0, which samebits lacks",
    'cupy.ElementwiseKernel("T x", "raw T y", "atomicAdd(&y[0], x)", "mine")(f, uf)': (
        "cupy.ElementwiseKernel 'mine' on float32"
    ),
    'cupy.ReductionKernel("T x", "T y", "x", "a * b", "y = a", "1")(x)': "the order of its terms",
    'cupy._core.create_ufunc("mine", ["d->d"], "out0 = in0")(x)': "cupy.mine on float64",
    "y.flat[1:] = y[:-1]; y": "the values are a view of the array",
    "xp.concatenate([y[2:], y[:2]], out=y)": "the values are a view of the array",
    "xp.fill_diagonal(m[:4, :4], m[:4, 0])": "the values are a view of the array",
    "xp.poly1d(x[:3])(y)": "cupy.polyval (through cupy.power) on float64",
    'scipy("ndimage").generic_filter1d(m, cupy.RawKernel("", "f"), 3)': "generic_filter1d on float",
    'scipy("sparse").dia_matrix((m[:1], xp.zeros(1, "i4")), (6, 6)) / 3': "on float64",
    "xp.nanargmax(holed, dtype='i4')": "cupy.nanargmax",
    "cupy.cuda.cub.device_reduce(x, 0, ())": "cupy.cuda.cub.device_reduce on float64",
}

ERRORS = {
    "x + m": "ValueError",
    "x + np.ones(24)": "TypeError",
    "k.__iadd__(x)": "TypeError",
    "m.sum(2)": "AxisError",
    "m @ m": "ValueError",
    "xp.linalg.inv(q * 0)": "LinAlgError",
}


@pytest.fixture(scope="module", autouse=True)
def _require_the_mock():
    if lacking := mock_gpu.missing():
        pytest.skip(f"the mock GPU needs {lacking}")
    for package in ("scipy", "ml_dtypes"):
        if not importlib.util.find_spec(package):
            pytest.skip(f"{package} is not installed")


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    return compare(tmp_path_factory.mktemp("cupy"), [*ON_GPU, *ON_HOST, *GAPS, *ERRORS])


def check_same(numpys, cupys):
    assert (numpys.error, cupys.error) == (None, None)
    assert cupys.arrays == numpys.arrays
    assert cupys.in_c_order


@pytest.mark.parametrize("call", ON_GPU)
def test_a_call_has_numpys_bits_and_stays_on_the_gpu(outcomes, call):
    numpys, cupys = outcomes[call]
    check_same(numpys, cupys)
    assert cupys.largest_download <= FEW_BYTES


@pytest.mark.parametrize("call", ON_HOST)
def test_a_call_by_way_of_the_host_has_numpys_bits(outcomes, call):
    check_same(*outcomes[call])


@pytest.mark.parametrize("call", GAPS)
def test_the_rest_is_a_gap(outcomes, call):
    error = outcomes[call][1].error or ""
    assert error.startswith("UncoveredError")
    assert GAPS[call] in error


@pytest.mark.parametrize("call", ERRORS)
def test_a_wrong_call_raises_its_own_error(outcomes, call):
    assert (outcomes[call][1].error or "").startswith(ERRORS[call])


def test_the_modules_that_import_nvidias_libraries_go_by_way_of_the_host(tmp_path):
    """The mock has no such libraries, so blank modules let the imports pass."""
    blanks = (
        "import sys, unittest.mock, cupy_backends.cuda.libs as libs\n"
        "for name in ('cublas', 'cusolver', 'cusparse'):\n"
        "    vars(libs)[name] = sys.modules[f'{libs.__name__}.{name}'] = unittest.mock.Mock(); 0"
    )
    calls = lines("""
        scipy("linalg").expm(q), scipy("linalg").lu_factor(q)
        scipy("signal").fftconvolve(x, y), scipy("signal.windows").hann(5)
    """)
    for pair in compare(tmp_path, [blanks, *calls]).values():
        check_same(*pair)


def test_cupy_departs_from_numpy_when_left_to_itself(tmp_path):
    calls = ["f * 1e-39", "u % v", "xp.asarray(-0.0)", "u.astype('B')"]
    for call, (numpys, cupys) in compare(tmp_path, calls, options=None).items():
        assert (numpys.error, cupys.error) == (None, None), call
        assert cupys.arrays != numpys.arrays, call


def test_products_heed_the_fixed_method(tmp_path, outcomes):
    calls = [call for call in PRODUCTS if "long" in call]
    for call, (numpys, cupys) in compare(tmp_path, calls, ["--matmul", "fixed"]).items():
        check_same(numpys, cupys)
        assert cupys.arrays != outcomes[call][1].arrays


def run_on_mock(folder, code, *options, arguments=()):
    script = folder / "script.py"
    script.write_text(textwrap.dedent(code))
    python = (sys.executable, "-m", "samebits", "run", *options)
    return mock_gpu.run_program(script, *arguments, python=python)


def test_a_whole_program_ends_well_and_leaves_cupy_out_of_its_trace(tmp_path):
    code = """
        import hashlib, importlib, sys
        import numpy as np
        xp = importlib.import_module(sys.argv[1])
        x, t = xp.asarray(np.random.default_rng(1).normal(size=(24, 4))), xp.linspace(0, 1, 24)
        w = xp.linalg.lstsq(x, t, rcond=None)[0]
        for _ in range(3):
            w -= 0.1 * x.T @ (xp.tanh(x @ w) - t)
        print(hashlib.sha256(w.tobytes() + xp.percentile(x, 30).tobytes()).hexdigest())"""
    numpys, cupys = (
        run_on_mock(tmp_path, code, "--trace", tmp_path / name, arguments=[name])
        for name in ("numpy", "cupy")
    )
    assert (numpys.returncode, cupys.returncode, cupys.stderr) == (0, 0, "")
    assert cupys.stdout == numpys.stdout
    assert "script.py" in (tmp_path / "numpy").read_text().split("\n", 2)[2]
    assert "script.py" not in (tmp_path / "cupy").read_text().split("\n", 2)[2]


def test_the_ptx_is_read_where_cupy_asks_for_machine_code(tmp_path):
    """The mock loads only PTX, so this stops before the load."""
    code = """
        import cupy
        from cupy.cuda import compiler
        from samebits._program.cupy_layer import compiler as ours
        compiler._use_ptx = False
        compiler.function = type("", (), {"Module": lambda: Module()})
        class Module:
            _set_mapping = id
            def load(self, binary): print(binary[1:4].decode())
        for line in ("*x = exp(*x) * x[1] + 1", "*x = __expf(*x)"):
            source = f'extern "C" __global__ void k(float *x) {{ {line}; }}'
            print(repr(ours.remark_on(compiler._compile_module_with_cache(source))))"""
    done = run_on_mock(tmp_path, code)
    assert done.stdout.splitlines() == ["ELF", "''", "ELF", "'its PTX has ex2.approx.f32'"], (
        done.stderr
    )


def test_each_launch_of_a_loose_kernel_is_a_gap_whatever_the_cache_holds(tmp_path):
    (tmp_path / "cusparselt.py").write_text("def matmul(): pass\ndef getVersion(): pass")
    code = f"""
        import cupy, samebits as sb
        from cupy.cuda import compiler
        source = 'extern "C" __global__ void add(float *x) {{ atomicAdd(x, 1); }}'
        x, raw = cupy.zeros(1, "f4"), cupy.RawKernel(source, "add")
        twins = [cupy.ElementwiseKernel("", "raw T x", "atomicAdd(&x[0], 1)") for _ in range(2)]
        with sb.allow():
            raw((1,), (2,), (x,)), twins[0](x, size=3)
        raw((1,), (2,), (x,))
        twins[1](x, size=3)
        open({str(tmp_path / "add.ptx")!r}, "wb").write(compiler.compile_using_nvrtc(source)[0])
        cupy.RawModule(path={str(tmp_path / "add.ptx")!r}).get_function("add")((1,), (1,), (x,))
        import cupy_backends.cuda.libs as libs; libs.__path__.insert(0, {str(tmp_path)!r})
        import cupy_backends.cuda.libs.cusparselt as library; library.getVersion()
        library.matmul()
        print(x)"""
    for _ in ("the cache may be cold", "it is warm"):
        done = run_on_mock(tmp_path, code, "--uncovered", "warn")
        assert (done.returncode, done.stdout) == (0, "[11.]\n"), done.stderr
        assert re.findall(r"script.py:(\d+): (\S+)", done.stderr) == [
            ("9", "cupy.RawKernel"),
            ("10", "cupy.ElementwiseKernel"),
            ("12", "cupy.RawKernel"),
            ("15", "cupy.cuda.cusparselt.matmul"),
        ]


def test_a_descending_sort_is_stable_and_leaves_nans_last(tmp_path):
    code = """
        import cupy
        for dtype in ("f4", "c16"):
            x = cupy.asarray([1, float("nan"), -0.0, 3, 0.0, 1], dtype)
            print(cupy.argsort(x, descending=True), cupy.sort(x, descending=True).real.tolist())"""
    done = run_on_mock(tmp_path, code)
    assert done.stdout == "[3 0 5 2 4 1] [3.0, 1.0, 1.0, -0.0, 0.0, nan]\n" * 2, done.stderr
