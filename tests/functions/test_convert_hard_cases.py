"""The script in CONTRIBUTING.md reads CORE-MATH's format."""

import numpy as np

from convert_hard_cases import convert

SAMPLES = {
    "binary64/exp/exp.wc": "# a heading\n0x1.8p-3 # a remark\n\n-inf\n+snan\n-0x.8p-1022\n+10\n",
    "binary32/pow/powf.wc": "+nan,+1\n0x1.4p+1,-0x3p0\n0x1p0 0x1p1\n",
}


def test_it_keeps_the_finite_cases_of_each_function_and_format(tmp_path):
    for name, text in SAMPLES.items():
        path = tmp_path / "clone" / "src" / name
        path.parent.mkdir(parents=True)
        path.write_text(text, encoding="utf-8")
    written = {path.name: np.load(path) for path in convert(tmp_path / "clone", tmp_path / "cases")}
    assert {name: (rows.dtype.name, rows.tolist()) for name, rows in written.items()} == {
        "exp.float64.npy": ("float64", [[3 / 16], [-(2.0**-1023)], [10]]),
        "pow.float32.npy": ("float32", [[2.5, -3], [1, 2]]),
    }
