"""Collectives give the exact result, rounded once, on every rank."""

import math
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from conformance.formats import FLOAT16, FLOAT32, FLOAT64, FORMATS
from conformance.oracle import reductions
from numpy_calls import run
from support import assert_bits

torch = pytest.importorskip("torch")

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ranks")]

ITEMS = 120


class Job(NamedTuple):
    terms: dict  # for each format, a row for each rank
    results: list  # for each rank


def terms_of(format, ranks):
    """In the first columns, a chain of additions loses the small term, or overflows."""
    terms = format.near(np.random.default_rng(ranks).normal(size=(ranks, ITEMS)))
    for shift in range(ranks):
        terms[:, shift] = np.roll([2.0**14, 2.0**-14, -(2.0**14)][:ranks], shift)
        terms[:, ranks + shift] = np.roll(np.array([1, 1, -1][:ranks]) * format.largest, shift)
    return terms


@pytest.fixture(scope="module", params=[2, 3])
def job(request, tmp_path_factory):
    folder, ranks = tmp_path_factory.mktemp("ranks"), request.param
    terms = {format: terms_of(format, ranks) for format in FORMATS}
    tensors = {f.name: torch.from_numpy(x).to(getattr(torch, f.name)) for f, x in terms.items()}
    torch.save(tensors, folder / "terms")
    done = run(Path(__file__).with_name("torch_ranks.py"), folder, ranks)
    assert done.returncode == 0, done.stderr.decode()
    return Job(terms, [torch.load(folder / str(rank)) for rank in range(ranks)])


def check(tensor, expected, format):
    assert tensor.dtype == getattr(torch, format.name)
    assert_bits(format.array(tensor.double().flatten().numpy()), expected, format)


def sums(rows, format):
    return np.array([reductions.exact_sum(list(column), format) for column in np.transpose(rows)])


def means(rows, format):
    return [format.round(sum(map(Fraction, column)) / len(rows)) for column in np.transpose(rows)]


def test_every_way_to_sum_is_exact(job, format):
    terms, ranks = job.terms[format], len(job.results)
    expected = sums(terms, format)
    for rank, results in enumerate(each[format.name] for each in job.results):
        for way in ("SUM", "transposed", "functional", "coalesced"):
            check(results[way], expected, format)
        check(results["to rank 1"], expected if rank == 1 else terms[rank], format)
        for way in ("scattered", "scattered, functional"):
            check(results[way], np.split(expected, ranks)[rank], format)
        check(results["scattered unevenly"], np.split(expected, range(1, ranks))[rank], format)


def test_the_other_reductions(job, format):
    terms = job.terms[format]
    ordinary = slice(2 * len(terms), None)
    for results in (each[format.name] for each in job.results):
        check(results["AVG"], means(terms, format), format)
        check(results["MAX"], terms.max(0), format)
        check(results["MIN"], terms.min(0), format)
        products = [math.prod(column) for column in terms.T[ordinary]]
        check(results["PRODUCT"][ordinary], format.near(products), format)


def test_other_tensors_and_groups(job):
    terms, ranks = job.terms[FLOAT64], len(job.results)
    expected = sums(terms, FLOAT64)
    for rank, results in enumerate(each["others"] for each in job.results):
        check(results["large"], np.resize(expected, len(results["large"])), FLOAT64)
        check(results["complex"], expected, FLOAT64)
        check(results["dtensor"], expected, FLOAT64)
        check(results["scalar"], expected[:1], FLOAT64)
        check(results["gathered"], terms.ravel(), FLOAT64)
        assert results["empty"].shape == (0,)
        assert results["integers"].item() == ranks * 2**60 + sum(range(ranks))
        if rank in (0, ranks - 1):
            check(results["first and last"], sums(terms[[0, -1]], FLOAT64), FLOAT64)


def test_every_way_to_wait_gives_the_sum(job):
    for results in job.results:
        assert len(results["waits"]) == 5
        for result in results["waits"].values():
            check(result, sums(job.terms[FLOAT32], FLOAT32), FLOAT32)


def test_a_parallel_gradient_is_the_exact_sum_of_the_ranks_shares(job):
    local = np.array([results["gradients"]["alone"].numpy() for results in job.results])
    ranks = np.float32(len(local))
    for results in (each["gradients"] for each in job.results):
        for way in ("ddp", "ranks in another order", "small buckets"):
            check(results[way], sums((local * (1 / ranks)).astype(float), FLOAT32), FLOAT32)
        check(results["hooked"], sums((local / ranks).astype(float), FLOAT32), FLOAT32)
        halves = FLOAT16.near(FLOAT16.near(local.astype(float)) / len(local))
        check(results["compressed"], sums(halves, FLOAT16), FLOAT32)
        check(results["sharded"], means(local.astype(float), FLOAT32), FLOAT32)


def test_a_model_that_outlives_its_group_ends_it_without_a_deadlock(job):
    assert all(results["group ended"] for results in job.results)


def test_errors_reach_the_program(job):
    messages, ranks = job.results[0]["errors"], len(job.results)
    assert messages["length"] == f"the input has 6 items, but {ranks} ranks need 6 each"
    assert messages["parts"] == f"there are 1 inputs for {ranks} ranks"
    assert messages["root"] == "invalid root rank: 7"
    assert "by peer" in messages["abandoned"]
