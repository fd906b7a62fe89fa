"""torch.linalg under the mode. PyTorch's own samples, which are small, are in another file."""

import math
import platform
import sys

import numpy as np
import pytest

import samebits as sb
from samebits._program.watch import UncoveredError
from support import run_python

torch = pytest.importorskip("torch")
linalg = torch.linalg

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"),
    reason="elsewhere, a block has no LAPACK",
)


@pytest.fixture(autouse=True)
def routed():
    with sb.torch.reproducible():
        torch.manual_seed(0)
        yield


@pytest.mark.slow
def test_a_block_has_a_lapack_of_its_own():
    """Its imports from the system's libm are ours too, and NumPy's results do not change."""
    code = """if True:
        import numpy as np, samebits as sb, torch
        from samebits._program.numpy_layer import libraries
        from samebits._program.torch_layer.lapack import library

        a = np.random.default_rng(0).normal(size=(300, 300))
        before = np.linalg.inv(a)
        with sb.torch.reproducible():
            ours = torch.from_numpy(a).inverse().numpy()
        assert np.array_equal(np.linalg.inv(a), before) and not np.array_equal(ours, before)

        slots = dict(library._library_or_obstacle().imports())
        libm = libraries.Library(sb._resources.library("samebits-libm"))
        for name in ("cabs", "csqrt", "log", "powf"):
            assert libraries.read_slot(slots[name]) == libm.address_of(name)
    """
    run_python(code)


def test_without_a_lapack_that_we_can_serve_it_is_a_gap(monkeypatch):
    from samebits._program.torch_layer import lapack
    from samebits._program.torch_layer.lapack import library

    monkeypatch.setattr(lapack, "_routine", lapack._routine.__wrapped__)
    monkeypatch.setattr(library, "_library_or_obstacle", library._library_or_obstacle.__wrapped__)
    monkeypatch.setattr(library, "home_of", lambda *_: None)
    with pytest.raises(UncoveredError, match=r"linalg_qr.*it needs LAPACK.*PyPI's wheels"):
        linalg.qr(torch.eye(2))
    with sb.allow():
        assert linalg.det(torch.eye(2)) == 1


def identities(a):
    """Pairs that are equal but for rounding. The matrices have more rows than columns."""
    columns = a.shape[-1]
    identity, square = torch.eye(columns, dtype=a.dtype).expand(2, -1, -1), a[:, :columns]
    positive = a.mH @ a + identity
    for matrix in (a, a.mT):
        u, values, vh = linalg.svd(matrix, full_matrices=False)
        yield u * values[:, None] @ vh, matrix
        yield torch.matmul(*linalg.qr(matrix, "complete")), matrix
        p, lower, upper = linalg.lu(matrix)
        yield p @ lower @ upper, matrix
    for triangle in "LU":
        values, vectors = linalg.eigh(positive, triangle)
        yield vectors * values[:, None] @ vectors.mH, positive
    values, vectors = linalg.eig(square)
    yield square.to(vectors.dtype) @ vectors, vectors * values[:, None]
    factor = linalg.cholesky(positive)
    yield factor @ factor.mH, positive
    yield torch.cholesky_inverse(factor) @ positive, identity
    yield linalg.solve(positive, a, left=False) @ positive, a
    factors = linalg.ldl_factor(positive, hermitian=True)
    yield linalg.ldl_solve(*factors, positive, hermitian=True), identity
    yield torch.ormqr(*torch.geqrf(a), a, transpose=True)[:, :columns], linalg.qr(a, "r").R
    yield linalg.pinv(a) @ a, identity
    for driver in ("gels", "gelsy", "gelsd", "gelss"):
        yield linalg.lstsq(a, a, driver=driver).solution, identity
    yield linalg.matrix_exp(square * 3) @ linalg.matrix_exp(square * -3), identity


@pytest.mark.slow_but("float32")
@pytest.mark.parametrize("name", ["float32", "float64", "complex64", "complex128"])
def test_matrices_that_lapack_takes_in_blocks(name):
    dtype = getattr(torch, name)
    tolerance = 3000 * torch.finfo(dtype).eps
    for obtained, expected in identities(torch.randn(2, 150, 70, dtype=dtype) / 12):
        assert (obtained - expected).abs().max() < tolerance


@pytest.mark.parametrize(
    "function", [linalg.inv, linalg.det, linalg.svdvals, linalg.eigvals, linalg.matrix_exp]
)
def test_a_matrix_has_the_same_bits_alone_as_in_a_batch(function):
    batch = torch.randn(3, 5, 5) * torch.tensor([0.01, 1, 9]).view(3, 1, 1)
    assert torch.equal(function(batch), torch.stack([function(a) for a in batch]))


def test_values_are_the_same_with_and_without_their_vectors():
    a = torch.randn(30, 30)
    assert torch.equal(linalg.svdvals(a, out=a.new_empty(0)), linalg.svd(a).S)
    assert torch.equal(linalg.eigvalsh(a, out=a.new_empty(0)), linalg.eigh(a).eigenvalues)
    assert torch.equal(linalg.eigvals(a, out=a.cfloat().new_empty(0)), linalg.eig(a).eigenvalues)


def test_the_exponential_of_a_rotation():
    generator = torch.tensor([[0, -100], [100, 0]], dtype=torch.float64)
    expected = [[math.cos(100), -math.sin(100)], [math.sin(100), math.cos(100)]]
    np.testing.assert_allclose(generator.matrix_exp(), expected, rtol=0, atol=3e-14)


SINGULAR = [[[2.0, 0], [0, 1]], [[1, 1], [1, 1]]]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (linalg.inv, r"\(Batch element 1\): The diagonal element 2 is zero"),
        (lambda a: linalg.solve_ex(a, a, check_errors=True), "the input matrix is singular"),
        (lambda a: linalg.cholesky_ex(a, check_errors=True), "minor of order 2 is not positive"),
        (lambda a: torch.cholesky_inverse(a.triu(1)), "diagonal element 1 is zero"),
        (lambda a: linalg.lstsq(a.tril(-1), a, driver="gels"), "does not have full rank"),
        (lambda a: linalg.svd(a * math.nan), "contained non-finite values"),
        (lambda a: linalg.eigvals(a / 0), "should not contain infs or NaNs"),
        (lambda a: linalg.lu_solve(a, 3 * a[:, 0].int(), a), "[Pp]ivots"),
        (lambda a: linalg.ldl_solve(a[0], torch.tensor([1, -2]).int(), a[0]), "pivots"),
        (lambda a: linalg.inv(a[:, :1]), "must be batches of square matrices"),
        (lambda a: linalg.inv(a.half()), "Low precision dtypes not supported"),
    ],
)
def test_errors(call, words):
    with pytest.raises(RuntimeError, match=words):
        call(torch.tensor(SINGULAR))


def test_pytorchs_roundings_decide_no_error():
    """These are positive definite or not by a rounding. Each has a shape that is new."""
    for size in range(11, 31):
        tall = torch.randn(size, size - 1)
        borderline = tall @ tall.T
        if linalg.cholesky_ex(borderline).info == 0:
            linalg.cholesky_ex(borderline, check_errors=True)
        else:
            with pytest.raises(linalg.LinAlgError):
                linalg.cholesky_ex(borderline, check_errors=True)


@pytest.mark.parametrize(
    "function",
    [
        linalg.svdvals,
        linalg.eigvalsh,
        linalg.matrix_exp,
        lambda a: linalg.lstsq(a, torch.ones_like(a), driver="gelsd").solution,
    ],
)
def test_an_infinity_spoils_only_its_own_matrix(function, capfd):
    batch = torch.eye(30).repeat(2, 1, 1)
    batch[0, 3, 1] = math.inf
    spoilt, kept = function(batch)
    assert spoilt.isnan().all()
    assert torch.equal(kept, function(batch[1]))
    assert capfd.readouterr() == ("", "")


def test_residuals_need_full_rank():
    a, b = torch.tensor([[1.0, 0], [0, 1], [0, 0]]), torch.tensor([1.0, 2, 3])
    assert linalg.lstsq(a, b, driver="gelsd").residuals.tolist() == [9]
    deficient = linalg.lstsq(a.tril(-1) + a[0], b, driver="gelsd")
    assert (deficient.rank, deficient.residuals.numel()) == (1, 0)


def test_the_rank_reaches_out():
    out = torch.empty(0, dtype=torch.int64)
    linalg.matrix_rank(torch.tensor(SINGULAR), out=out)
    assert out.tolist() == [2, 1]
