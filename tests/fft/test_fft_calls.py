"""The arguments of samebits.fft, its kinds of array, and how it shares the process."""

import concurrent.futures
import inspect
import itertools

import ml_dtypes
import numpy as np
import pytest

import samebits as sb
from complex_values import assert_parts
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import fft as oracle
from fp_modes import MODES, disturbed
from samebits import _cpu
from samebits._core import ffi, lib
from spectra import NAMES, NORMS, call, signal
from support import LAYOUTS, assert_interruptible, run_python

X = signal("noise", (4, 5, 6), FLOAT64)


def argument(name, x=X):
    return x.real if name.startswith("rfft") else x


@pytest.mark.parametrize("name", sb.fft.__all__)
def test_the_signature_and_the_defaults_are_numpys(name):
    ours, numpys = getattr(sb.fft, name), getattr(np.fft, name)
    own, theirs = (inspect.signature(f).parameters.values() for f in (ours, numpys))
    assert [(p.name, p.default) for p in own] == [(p.name, p.default) for p in theirs]
    for x in (argument(name), np.asfortranarray(argument(name))):
        y, expected = ours(x), numpys(x)
        np.testing.assert_allclose(y, expected, atol=1e-13, strict=True)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("axes", "s"),
    [((0,), (7,)), ((1,), (2,)), ((2, 0), (4, 5)), ((-1, 1), (9, 3)), ((1, 2, 0), (2, 3, 1))],
)
def test_axes_are_cut_and_padded(name, axes, s):
    x, last = argument(name), range(-len(axes), 0)
    moved = oracle.transform(name, np.moveaxis(x, axes, last), s, "ortho", FLOAT64)
    expected = np.moveaxis(moved, last, axes)
    y = getattr(sb.fft, f"{name}n")(x, s, axes, "ortho")
    assert_parts(y, expected, FLOAT64)
    assert y.flags.c_contiguous
    if len(axes) == 1:
        assert_parts(getattr(sb.fft, name)(x, *s, *axes, "ortho"), expected, FLOAT64)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", NAMES)
def test_layouts_of_the_input_and_of_out(name, layout):
    expected = call(name, argument(name), (5, 6))
    out = LAYOUTS[layout](np.zeros_like(expected))
    assert call(name, LAYOUTS[layout](argument(name)), (5, 6), out=out) is out
    assert_parts(out.astype(expected.dtype), expected, FLOAT64)


def test_in_place_and_broadcast():
    x = X.copy()
    assert sb.fft.fftn(x, out=x[::-1]).tobytes() == sb.fft.fftn(X).tobytes()
    assert (sb.fft.fft(np.broadcast_to(X[0, 0], (3, 6))) == sb.fft.fft(X[0, 0])).all()


@pytest.mark.parametrize(
    ("dtype", "format"),
    [
        (bool, FLOAT64),
        ("i1", FLOAT64),
        ("u8", FLOAT64),
        ("f2", FLOAT32),
        (ml_dtypes.bfloat16, FLOAT32),
    ],
)
@pytest.mark.parametrize("name", NAMES)
def test_other_dtypes(name, dtype, format):
    x = np.array([3, 0, 1, 7, 100, 2]).astype(dtype)
    expected = oracle.transform(name, x.astype(float), (6,), "backward", format)
    assert_parts(getattr(sb.fft, name)(x, 6), expected, format)


@pytest.mark.parametrize("kind", ["noise", "ties", "huge", "tiny", "wide"])
def test_out_names_the_format_of_the_one_rounding(kind):
    for source, target in itertools.permutations((FLOAT64, FLOAT32)):
        x = signal(kind, (12,), source)
        y = sb.fft.fft(x, out=np.empty(12, np.result_type(target.dtype, 1j)))
        assert_parts(y, oracle.transform("fft", x, (12,), "backward", target), target)
    twice_rounded = np.array([1 + 2.0**-24, 2.0**-80])
    assert sb.fft.fft(twice_rounded, out=np.empty(2, "c8"))[0] == 1 + 2.0**-23


def test_lists_and_empty_arrays():
    assert sb.fft.fft([1, 2]).tolist() == [3, -1]
    assert sb.fft.fft(np.ones((0, 4))).shape == (0, 4)
    assert sb.fft.fft(np.ones((2, 0)), 3).tobytes() == bytes(2 * 3 * 16)
    assert sb.fft.fftn([1.0, -0.0], axes=()).tobytes() == np.array([1, 0j]).tobytes()


def test_irfft_ignores_what_numpy_does():
    x = np.array([complex(1, np.nan), 2 + 1j, complex(3, np.inf)])
    assert sb.fft.irfft(x).tolist() == sb.fft.irfft([1, 2 + 1j, 3]).tolist() == [2, -1, 0, 0]
    assert np.isnan(sb.fft.irfft(x, 5)).all()
    assert sb.fft.fft([1, 2, np.nan], 2).tolist() == [3, -1]


READ_ONLY = np.broadcast_to(np.zeros(4, complex), (4,))


@pytest.mark.parametrize(
    ("expression", "error", "words"),
    [
        ("fft(x, 0)", ValueError, "data points"),
        ("irfft([1])", ValueError, r"data points \(0\)"),
        ("fft(x, 2.0)", TypeError, "n must be an integer"),
        ("fft(x, axis=1)", np.exceptions.AxisError, "axis 1"),
        ("fft(1.0)", np.exceptions.AxisError, "dimension 0"),
        ("fft(x, norm='unit')", ValueError, "norm must be"),
        ("fftn(x, axes=(0, -1))", ValueError, "each axis once"),
        ("fftn(x, (2, 2), (0,))", ValueError, "s has 2 lengths"),
        ("fftn(x, 4)", TypeError, "sequence of integers"),
        ("rfftn(x, axes=())", ValueError, "needs an axis"),
        ("rfft(x + 0j)", TypeError, "takes real numbers"),
        ("fft(x.astype(np.longdouble))", TypeError, "a has dtype"),
        ("fft(np.ma.array(x))", TypeError, "masked"),
        ("fft(np.array([2**53 + 1]))", ValueError, "astype"),
        ("fft([2**53 + 1, 0.5])", ValueError, "astype"),
        ("fft(x, out=x)", TypeError, "gives complex128 or complex64"),
        ("irfft(x, out=np.empty(6, complex))", TypeError, "gives float64 or float32"),
        ("rfft(x, out=x + 0j)", ValueError, r"the result has shape \(3,\)"),
        ("fft(x, out=READ_ONLY)", ValueError, "read-only"),
        ("fft(x, out=[0] * 4)", TypeError, "must be an array"),
        ("fft(x, 2**31 + 1)", ValueError, "along an axis"),
        ("fft(x, 2**80)", ValueError, "along an axis"),
    ],
)
def test_errors(expression, error, words):
    with pytest.raises(error, match=words):
        eval(expression, vars(sb.fft) | {"x": np.ones(4), "np": np, "READ_ONLY": READ_ONLY})


def test_tensors():
    torch = pytest.importorskip("torch")
    y = sb.fft.fft2(torch.from_numpy(X).conj())
    assert_parts(y.numpy(), sb.fft.fft2(X.conj()), FLOAT64)
    out = torch.empty(4, 5, 4, dtype=torch.complex64)
    assert sb.fft.rfft(torch.ones(4, 5, 6, dtype=torch.bfloat16), out=out) is out
    assert out[3, 4].tolist() == [6, 0, 0, 0]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(3, 60_000), (700, 100), (2, 70, 500)], ids=str)
def test_threads_and_batches_change_nothing(name, shape):
    x = argument(name, signal("noise", shape, FLOAT64))
    x[1] = 0.1
    with _cpu.configured(_cpu.current_isa(), 3):
        together = call(name, x, shape[1:])
    with _cpu.configured(_cpu.available_isas()[:2][-1], 1):
        for row in (0, 1, -1):
            assert together[row].tobytes() == call(name, x[row], shape[1:]).tobytes()


@pytest.mark.parametrize("mode", MODES)
def test_the_callers_mode_changes_nothing_and_stays(control, mode):
    n = 70 + list(MODES).index(mode)  # its tables are new
    x = np.stack([signal(kind, (n,), FLOAT64) for kind in ("noise", "tiny")])
    with disturbed(control, mode):
        before = control.get_state(), control.raised_flags()
        y = sb.fft.fft(x, norm="ortho")
        assert (control.get_state(), control.raised_flags()) == before
    assert_parts(y, oracle.transform("fft", x, (n,), "ortho", FLOAT64), FLOAT64)


def test_threads_share_the_cache_while_it_turns_over():
    signals = [signal("noise", (n,), FLOAT32) for n in range(64, 364)]
    expected = [sb.fft.fft(x).tobytes() for x in signals]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert [y.tobytes() for y in pool.map(sb.fft.fft, signals * 2)] == expected * 2


@pytest.mark.slow
def test_the_cache_is_bounded():
    """The tables of each of these primes take over a quarter of it."""
    for n in (300_007, 310_019, 320_009, 400_009):
        sb.fft.fft(np.ones(n, "c8"))
        assert 64 * n <= lib.sb_private_fft_cached_bytes() <= 128 << 20


def test_a_fork_while_other_threads_transform():
    run_python("""if True:
        import itertools, os, signal, threading, warnings, numpy as np, samebits as sb
        warnings.simplefilter("ignore")
        x = np.arange(96.0)
        expected = sb.fft.fft(x).tobytes()
        def churn():
            for n in itertools.cycle(range(2, 400)): sb.fft.fft(x, n)
        threading.Thread(target=churn, daemon=True).start()
        for _ in range(20):
            if not (child := os.fork()):
                signal.alarm(60)
                os._exit(sb.fft.fft(x).tobytes() != expected)
            assert os.waitpid(child, 0)[1] == 0
        os._exit(0)""")


def test_ctrl_c():
    setup = "x = np.zeros(2**22); x[:3] = 1e300, 1e-300, 3; x[2**21] = -1e300; sb.fft.fft(x[:9])"
    assert_interruptible("sb.fft.fft(np.broadcast_to(x, (20, len(x))))", setup)


def test_a_lack_of_memory_leaves_out_as_it_was():
    done = run_python("""if True:
        import resource, numpy as np, samebits as sb
        x, out = np.ones(2**22, complex), np.zeros(2**22, complex)
        sb.fft.fft(x[:8])
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (100 << 20), -1))
        try: sb.fft.fft(x, out=out)
        except MemoryError as error: print(error, out.any(), sb.fft.fft(x[:2]))""")
    assert done.stdout.endswith("workspace of a transform False [2.+0.j 0.+0.j]\n")


CODES = {"complex128": lib.SB_C128, "complex64": lib.SB_C64, "float64": lib.SB_F64}
CODES |= {"float32": lib.SB_F32, "float16": lib.SB_F16, "int64": lib.SB_I64}


def from_c(name, norm, shape, axis_count, x, out):
    def described(array):
        strides = [stride // array.itemsize for stride in array.strides]
        return CODES[array.dtype.name], ffi.cast("void *", array.ctypes.data), strides

    codes = NAMES.index(name) + 1, NORMS.index(norm)
    return lib.sb_fft(*codes, len(shape), shape, axis_count, *described(x), *described(out))


@pytest.mark.parametrize("layout", ["c", "fortran", "reversed", "spaced", "unaligned"])
@pytest.mark.parametrize(("name", "norm"), list(itertools.product(NAMES, NORMS)))
def test_the_c_call(name, norm, layout):
    x = argument(name)[..., : 4 if name == "irfft" else 6]
    expected = oracle.transform(name, x, (5, 6), norm, FLOAT64)
    x, out = (LAYOUTS[layout](array) for array in (x, np.zeros_like(expected)))
    assert from_c(name, norm, X.shape, 2, x, out) == lib.SB_OK
    assert_parts(out, expected, FLOAT64)


def test_the_errors_of_the_c_call_write_nothing():
    x, out = np.ones(4), np.zeros(4, complex)
    shared = np.lib.stride_tricks.as_strided(out, strides=(0,))
    for status, arguments in [
        (lib.SB_ERROR_ARGUMENT, ("rfft", "ortho", (4,), 1, x + 0j, out)),
        (lib.SB_ERROR_ARGUMENT, ("irfft", "ortho", (4,), 1, x, out)),
        (lib.SB_ERROR_ARGUMENT, ("fft", "ortho", (4,), 2, x, out)),
        (lib.SB_ERROR_ARGUMENT, ("fft", "ortho", (4,), 0, x, out)),
        (lib.SB_ERROR_EMPTY, ("fft", "ortho", (0,), 1, x, out)),
        (lib.SB_OK, ("fft", "ortho", (0, 4), 1, x[None], out[None])),
        (lib.SB_ERROR_SIZE, ("fft", "ortho", (2**32,), 1, x, out)),
        (lib.SB_ERROR_SIZE, ("fft", "ortho", (2**62, 4), 1, x[None], out[None])),
        (lib.SB_ERROR_INTEGER, ("fft", "ortho", (4,), 1, np.full(4, 2**53 + 1), out)),
        (lib.SB_ERROR_OVERLAP, ("fft", "ortho", (4,), 1, x, shared)),
    ]:
        assert (from_c(*arguments), out.any()) == (status, False), arguments
    nothing = (lib.SB_C128, ffi.NULL, ffi.NULL)
    assert lib.sb_fft(lib.SB_FFT, 0, 1, [4], 1, *nothing, *nothing) == lib.SB_ERROR_NULL
    assert lib.sb_fft(0, 0, 1, [4], 1, *nothing, *nothing) == lib.SB_ERROR_ARGUMENT
