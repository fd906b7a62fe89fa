"""The loops for usual arguments take a group of values or leave it. So an argument reaches them
only if its neighbours do too, which the mixed arrays of the other tests seldom allow."""

import re

import numpy as np
import pytest

import probe
import samebits as sb
from conformance import samples
from conformance.elementwise_vectors import hardest_arguments
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import functions
from support import each_isa

SOURCE = (probe.ROOT / "native" / "cpu" / "map" / "isa" / "usual.c").read_text(encoding="utf-8")
LARGEST_GROUP = 64  # that of the singles path

each_function = pytest.mark.parametrize("name", re.findall(r"X\((\w+), \d\)", SOURCE))
each_format = pytest.mark.parametrize("wide", [FLOAT64, FLOAT32], ids=str)


def awkward(name, format):
    sets = [samples.special(name, format), probe.threshold_neighbours(name, format, reach=1)]
    if format is FLOAT64:
        sets.append(hardest_arguments(name))
    return [np.concatenate(columns) for columns in zip(*sets, strict=True)]


@each_function
@each_format
def test_each_argument_in_a_group_of_its_own(name, wide):
    arguments = awkward(name, wide)
    expected = functions.rounded(name, wide, *arguments)
    groups = [np.repeat(wide.array(column)[:, None], LARGEST_GROUP, axis=1) for column in arguments]
    for isa in each_isa():
        if isa != "scalar":
            obtained = np.array([getattr(sb, name)(*row)[0] for row in zip(*groups, strict=True)])
            assert not probe.mismatches(arguments, obtained, expected, wide), isa


@pytest.mark.slow_but("*-exp", "*-sin")
@each_function
@each_format
@pytest.mark.parametrize("share", [0.003, 0.05])
def test_scattered_among_ordinary_values_and_in_place(name, wide, share):
    rng, count = np.random.default_rng(0), 10_003
    others = awkward(name, wide)
    replaced, chosen = rng.random(count) < share, rng.integers(len(others[0]), size=count)
    arguments = [
        np.where(replaced, other[chosen], column)
        for other, column in zip(others, samples.ordinary(name, wide, count, rng), strict=True)
    ]
    expected = functions.rounded(name, wide, *arguments)
    for isa in each_isa():
        arrays = [wide.array(column).copy() for column in arguments]
        obtained = getattr(sb, name)(*arrays, out=arrays[-1])
        assert not probe.mismatches(arguments, obtained, expected, wide), isa


@pytest.mark.parametrize("name", ["exp", "tanh", "pow"])
@pytest.mark.parametrize("step", [1, 2])
def test_long_runs_of_arguments_that_the_singles_path_leaves(name, step):
    """It pauses, over several pieces of a strided array, and then starts again."""
    rng, lengths = np.random.default_rng(0), [700, 600, 20_000, 3000, 100, 40_001]
    few = samples.ordinary(name, FLOAT32, 500, rng)
    few[0][:250] = np.ldexp(few[0][:250], -135).astype(np.float32) if name != "exp" else -100
    expected = functions.rounded(name, FLOAT32, *few)
    chosen = np.concatenate(
        [rng.integers(250, size=length) + 250 * (i % 2 == 0) for i, length in enumerate(lengths)]
    )
    arguments = [column[chosen] for column in few]
    for isa in each_isa():
        arrays = [np.repeat(FLOAT32.array(column), step)[::step] for column in arguments]
        obtained = getattr(sb, name)(*arrays, out=arrays[0]).copy()
        assert not probe.mismatches(arguments, obtained, expected[chosen], FLOAT32), isa
