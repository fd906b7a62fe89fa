"""Matrix products from the oracle."""

import numpy as np

import samebits as sb
from conformance.oracle.matmul import fixed_output
from conformance.oracle.reductions import exact_dot
from support import assert_bits, each_isa


def expected_product(a, b, method, source, target):
    def output(row, column):
        if method == "exact":
            return exact_dot(row, column, target)
        return fixed_output(row, column, target, source)

    results = [output(row, column) for row in a.tolist() for column in b.T.tolist()]
    return np.reshape(results, (len(a), b.shape[1]))


def check(a, b, method, source, target=None, copies=(1, 1)):
    """Copies of the rows and columns fill tiles, and cost the oracle nothing."""
    a, b, target = source.near(a), source.near(b), target or source
    expected = np.tile(expected_product(a, b, method, source, target), copies)
    a, b = source.array(np.tile(a, (copies[0], 1))), source.array(np.tile(b, (1, copies[1])))
    dtype = None if target is source else target.dtype
    for _ in each_isa():
        assert_bits(sb.matmul(a, b, dtype=dtype, method=method), expected, target)
