"""What the conformance vectors cover, and that released ones stay as they are."""

import hashlib
import itertools
import json
import math
import runpy
import shutil

import numpy as np
import pytest

import probe
import samebits as sb
from conformance import array_vectors, fft_vectors, generate, notation
from conformance.catalogue import CATALOGUE, arity
from conformance.edges import special_values
from conformance.formats import FLOAT32, FLOAT64, FORMATS
from conformance.oracle import arrays, functions
from conformance.search import distance
from samebits import _cpu
from samebits._plans.formats import ALL_FORMATS
from samebits._plans.functions import FUNCTIONS
from samebits._resources import installed
from samebits._tools.conformance import fft_cases, random_cases, runner, vectors

pytestmark = pytest.mark.xdist_group("vectors")

RELEASED = {  # the digest of each one's quick level
    "1": "e96bde3c55d812cdb64310e3a21a88f4fec8d8f35ae19f353c0a3899132ce8dc",
    "2": "23f070317455a0de687b8ce5415e77e2c1fad194973178583954db3990fbf35b",
}
FULL_DIGEST = "31c2889e9397323e5d32d519580603e913add68a9b3ce48b1e1acab201cdd541"


@pytest.fixture(scope="module")
def quick():
    return vectors.load(installed("vectors")).cases


@pytest.fixture(scope="module")
def full():
    return vectors.load(installed("vectors"), "full").cases


def run_here(cases):
    return runner.run("here", cases, lambda case: runner.obtain(case, _cpu.CPU))


def released_manifest(suite):
    return probe.ROOT / "tests" / "tools" / f"suite-{suite}.json"


def files_of(manifest):
    listed = json.loads(manifest.read_text())
    return listed["files"] | listed.get("full", {}) | listed.get("exhaustive", {})


@pytest.mark.parametrize("suite", RELEASED)
def test_released_files_are_unchanged(suite):
    released = files_of(released_manifest(suite))
    assert released.items() <= files_of(installed("vectors") / "suite.json").items()
    for name, digest in released.items():
        assert hashlib.sha256((generate.FOLDER / name).read_bytes()).hexdigest() == digest, name


@pytest.mark.parametrize("suite", RELEASED)
def test_a_released_suite_still_opens_and_gives_its_digest(suite, tmp_path):
    for name in files_of(shutil.copy(released_manifest(suite), tmp_path / "suite.json")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(installed("vectors") / name, tmp_path / name)
    opened = vectors.load(tmp_path)
    assert (opened.version, run_here(opened.cases).digest) == (suite, RELEASED[suite])


def test_the_full_level_passes_on_threads(full):
    with _cpu.configured(_cpu.current_isa(), 3):
        run = run_here(full)
    assert (run.failures, run.digest) == ([], FULL_DIGEST)


def test_the_suite_is_under_five_megabytes():
    assert sum(path.stat().st_size for path in installed("vectors").rglob("*.*")) < 5_000_000


def test_every_public_operation_is_one_of_the_suite():
    def computes(function):
        modules = "_functions _elementwise _reductions _statistics _matmul _softmax _cumsum _bins"
        home = getattr(function, "__globals__", {}).get("__name__", "")
        return home.rpartition(".")[2] in modules.split()

    public = {getattr(sb, name) for name in sb.__all__ if computes(getattr(sb, name))}
    assert len(public) > len(CATALOGUE)
    assert public <= {
        getattr(function, "func", function) for function in runner.OPERATIONS.values()
    }


def test_each_level_has_every_operation_in_every_format(quick, full):
    everything = {(name, format.name) for name in runner.OPERATIONS for format in FORMATS}
    for cases in (quick, full[len(quick) :]):
        plain = [c for c in cases if "random.txt" not in c.place and not c.is_blas]
        plain = [c for c in plain if not fft_cases.is_transform(c)]
        covered = {(c.operation, c.target.name) for c in plain}
        real = {(name, format) for name, format in covered if "complex" not in format}
        assert real == everything | {("accumulator", "bytes")}
    mixed = {case.operation for case in quick if {*case.sources} - {case.target}} - {"blas-dsdot"}
    assert mixed == {*runner.OPERATIONS, *fft_vectors.OPERATIONS}


def takes_complex_numbers(name):
    """An operation that does not raises TypeError."""
    arity = (
        len(FUNCTIONS[name].arguments)
        if name in FUNCTIONS
        else 1 + ("dot" in name or "mul" in name)
    )
    options = {"dtype": complex} if name in ("astype", "accumulator") else {}
    try:
        runner.OPERATIONS[name](*[np.ones(2, complex)] * arity, **options)
    except TypeError:
        return False
    return True


def test_each_level_has_every_operation_that_takes_complex_numbers(quick, full):
    names = [*filter(takes_complex_numbers, runner.OPERATIONS), "fft", "ifft", "irfft"]
    everything = {(name, format) for name in names for format in ("complex128", "complex64")}
    for cases in (quick, full[len(quick) :]):
        assert {(c.operation, c.source.name) for c in cases if c.source.parts > 1} == everything


def test_every_way_to_draw_is_in_the_suite(quick):
    covered = {(c.operation, c.target.name) for c in quick if "random.txt" in c.place}
    methods = {name for name in vars(sb.random.Generator) if not name.startswith("_")}
    assert {name for name, _ in covered} == methods - {"spawn", "state", "device"}
    assert {name for name, _ in covered} == {*random_cases.METHODS}
    assert covered >= {(name, f.name) for name in ("random", "standard_normal") for f in FORMATS}


def test_every_routine_of_the_blas_is_in_the_suite_with_its_own_parameters(quick):
    table = runpy.run_path(probe.ROOT / "native" / "derive" / "blas_entries.py")
    routines = table["routines"](table["LEVEL_1"], table["LEVELS_2_AND_3"], table["LAPACK"])
    assert {(c.operation, *c.options) for c in quick if c.is_blas} == {
        (f"blas-{routine.name}", *(name.rstrip("!") for name in routine.parameters), "results")
        for routine in routines
    }


def test_large_calls_of_the_blas_succeed_and_give_numbers(full):
    large = [c for c in full if c.is_blas and int(c.options.get("n", 0)) > 5]
    assert len(large) > 200
    for case in large:
        values = runner.obtain(case, _cpu.CPU).view(case.target.dtype)
        assert np.isfinite(values).all(), case.place
        assert values.any(), case.place
        assert "info" not in case.options or values[-1] == 0, case.place


@pytest.mark.parametrize("name", arrays.ALONG_LINES)
def test_reductions_run_along_rows_and_columns_and_under_masks(quick, name, format):
    options = [c.options for c in quick if (c.operation, c.source.name) == (name, format.name)]
    met = {(each.get("axis"), "where" in each) for each in options}
    assert met == {(axis, masked) for axis in (None, "0", "1") for masked in (False, True)}


@pytest.mark.parametrize("name", CATALOGUE)
def test_each_special_value_is_in_every_slot(quick, name, format):
    case = next(
        c
        for c in quick
        if c.place.startswith("slots/") and (c.operation, c.source.name) == (name, format.name)
    )
    columns = [vectors.bits_of(text, case.source).tolist() for text in case.arguments]
    rows = list(zip(*columns, strict=True))
    assert all(set(rows[slot::8]) == set(rows) for slot in range(8))
    few = [0.0, -0.0, 1, format.largest, math.inf, -math.inf, math.nan]
    wanted = format.encode(special_values(format) if arity(name) == 1 else few).tolist()
    assert set(itertools.product(wanted, repeat=arity(name))) <= set(rows)


def test_digests_stand_for_results_that_are_mostly_numbers(quick):
    """A digest of nothing but NaN or infinity would check little."""
    for name in array_vectors.OPERATIONS:
        cases = [c for c in quick if c.operation == name and c.arguments[0].startswith("stream")]
        for format in FORMATS:
            bits = [runner.obtain(c, _cpu.CPU) for c in cases if c.target.name == format.name]
            ordinary = [np.isfinite(v).any() and v.any() for v in map(format.decode, bits)]
            assert np.mean(ordinary) > 0.5, (name, format)


def test_the_reader_and_the_writer_agree_on_generators(format):
    def read(text):
        return vectors.bits_of(text, ALL_FORMATS[format.name]).tolist()

    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert notation.splitmix64(0, 3).tolist() == published
    assert vectors.bits_of("below(0,3,1000),a", None).tolist() == [
        *(w % 1000 for w in published),
        10,
    ]

    stream = notation.Stream.between(7, 100, format, -3, 3)
    text, values = notation.joined(
        stream.argument(format),
        notation.explicit([1.5, -0.0], format),
        stream._replace(clear=3, flip=format.sign_bit).argument(format),
        notation.consecutive(0xFE, 4, format),
    )
    assert read(text) == format.encode(values).tolist()
    text, values = notation.altered(stream.argument(format), 2, 7, 0xF0, 0x101, format)
    assert read(text) == format.encode(values).tolist()
    text, values = notation.pairs(notation.explicit([1, 2, 3], format), 2, 3)
    assert read(text) == format.encode(values).tolist()
    text, values = notation.repeated(notation.explicit([1, 2, 3], format), 2, 3)
    assert read(text) == format.encode(values).tolist()
    assert read("1,2,repeat(2,2),7") == [1, 1, 2, 2, 1, 1, 2, 2, 7]
    assert read("1,2,pairs(2,1),7") == [1, 1, 1, 1, 1, 2, 1, 2, 2, 1, 2, 1, 2, 2, 2, 2, 7]
    assert read("range(1,5),every(1,2,6,1),9") == [1, 3, 3, 5, 5, 9]


@pytest.mark.parametrize(
    ("start", "count"),
    [("[sum float16", 2), ("[multiply complex64", 1), ("[rfft", 1), ("[blas-saxpy", 1)],
)
def test_the_examples_in_the_docs(start, count):
    page = (probe.ROOT / "docs" / "conformance.md").read_text(encoding="utf-8")
    example = page[page.index(start) :].partition("```")[0]
    cases = list(vectors._cases("docs", "samebits-vectors 3", example.splitlines()))
    assert len(cases) == count
    assert not run_here(cases).failures


def hard_cases(cases, name, format):
    """The arguments, and the bits of the results."""
    own = [
        [*case.arguments, case.expected]
        for case in cases
        if case.place.startswith(f"hard/{name}.")
        and case.source.name == case.target.name == str(format)
    ]
    columns = [",".join(column) for column in zip(*own, strict=True)] or ["-"] * (arity(name) + 1)
    *arguments, results = (vectors.bits_of(text, ALL_FORMATS[format.name]) for text in columns)
    return [format.decode(bits) for bits in arguments], results


@pytest.mark.parametrize("name", CATALOGUE)
def test_hard_cases_are_hard_and_have_the_results_of_the_oracle(quick, name):
    for format in FORMATS:
        arguments, expected = hard_cases(quick, name, format)
        assert format.encode(functions.rounded(name, format, *arguments)).tolist() == list(expected)
    rows = np.array(hard_cases(quick, name, FLOAT64)[0]).T.tolist()
    assert min(distance(name, row, FLOAT64) for row in rows) < math.ldexp(1, -21)


@pytest.mark.slow_but("exp", "sin", "pow")
@pytest.mark.parametrize("name", [name for name in CATALOGUE if probe.header_of(name)])
def test_hard_cases_reach_the_accurate_path(quick, name, tmp_path):
    opened = probe.Probe(name, _cpu.current_isa(), tmp_path, ["-O0"])
    for format in (FLOAT32, FLOAT64):
        arguments, expected = hard_cases(quick, name, format)
        attempts = opened.attempts(format, arguments)
        assert attempts.undecided.any(), format
    # So a build without the accurate path fails.
    assert (attempts.value.view(np.uint64) != expected).any()
