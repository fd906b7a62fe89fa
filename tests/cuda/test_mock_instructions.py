"""Single instructions give what the PTX manual says. The conformance suite tries the rest."""

import itertools
import re

import numpy as np
import pytest

from conformance.formats import BFLOAT16, FLOAT16, FLOAT64
from mock_gpu.errors import KernelError

ONE, TINY, HALF_STEP = 0x3F800000, 1, 0x33800000  # in float32
SIGN, ALL = 1 << 31, 2**32 - 1


@pytest.fixture
def run(cupy, tmp_path):
    """The results of an opcode for each of the tuples of operands. All are bits."""

    def results(opcode, rows):
        widths = [int(bits) for bits in re.findall(r"\.b?[a-z](\d+)", opcode)]
        result_bits = 32 if opcode.startswith(("clz", "bfind")) else widths[0]
        names = "abc"[: len(rows[0])]
        loads = "".join(f"ld.global.b{widths[-1]} {n}, [at+{8 * i}];" for i, n in enumerate(names))
        path = tmp_path / f"{opcode}.ptx"
        path.write_text(f"""
.version 8.0
.target sm_70
.address_size 64
.visible .entry one(.param .u64 rows) {{
    .reg .b64 at; .reg .b32 row; .reg .b{widths[-1]} a, b, c; .reg .b{result_bits} d;
    ld.param.u64 at, [rows]; mov.u32 row, %ctaid.x; mad.wide.u32 at, row, 32, at;
    {loads}
    {opcode} d, {", ".join(names)};
    st.global.b{result_bits} [at+24], d;
    ret;
}}""")
        table = cupy.asarray(np.array([[*row, 0, 0, 0][:4] for row in rows], np.uint64))
        cupy.RawModule(path=str(path)).get_function("one")((len(rows),), (1,), (table,))
        return table.get()[:, 3].tolist()

    return results


@pytest.mark.parametrize(
    ("opcode", "operands", "expected"),
    [
        ("add.rn.f32", (ONE, HALF_STEP), ONE),
        ("add.rp.f32", (ONE, HALF_STEP), ONE + 1),
        ("add.rm.f32", (ONE, SIGN | TINY), ONE - 1),
        ("add.rz.f32", (SIGN | ONE, TINY), SIGN | ONE - 1),
        ("add.rn.f32", (TINY, TINY), 2),
        ("add.rn.ftz.f32", (TINY, TINY), 0),
        ("fma.rn.f32", (ONE + 1, ONE + 1, SIGN | ONE + 2), 0x28800000),
        ("min.f32", (0, SIGN), SIGN),
        ("max.f32", (ALL, ONE), ONE),
        ("cvt.rni.s32.f32", (0x40200000,), 2),
        ("cvt.rzi.u32.f32", (SIGN | ONE,), 0),
        ("cvt.rzi.s32.f32", (0x7F800000,), SIGN - 1),
        ("cvt.rz.f16.f32", (0x7F000000,), 0x7BFF),
        ("cvt.s64.s32", (ALL,), 2**64 - 1),
        ("shl.b32", (1, 32), 0),
        ("shr.s32", (SIGN, 40), ALL),
        ("shr.u32", (SIGN, 40), 0),
        ("shf.l.wrap.b32", (SIGN, 1, 33), 3),
        ("mul.hi.s32", (ALL, 2), ALL),
        ("mul.hi.u32", (ALL, 2), 1),
        ("bfe.s32", (0x80, 4, 4), ALL - 7),
        ("bfe.u32", (SIGN, 28, 8), 8),
        ("prmt.b32", (0x33221180, 0x77665544, 0x8741), 0xFF774411),
        ("clz.b64", (0,), 64),
        ("bfind.u32", (0,), ALL),
        ("brev.b32", (6,), 0x60000000),
    ],
)
def test_an_instruction(run, opcode, operands, expected):
    assert run(opcode, [operands]) == [expected]


@pytest.mark.parametrize("cupy", ["mock"], indirect=True)
@pytest.mark.parametrize(("name", "format"), [("f16", FLOAT16), ("bf16", BFLOAT16)])
def test_conversions_of_16_bit_formats(run, name, format):
    bits = np.array([0, 1, 2, *range(0x7B, 0x8000, 0x80), *range(0x7F, 0x8000, 0x80)], np.uint64)
    bits = np.array([each for each in bits if np.isfinite(format.decode([each]))])
    x, above = format.decode(bits), format.decode(bits + 1)
    assert run(f"cvt.f64.{name}", bits[:, None].tolist()) == FLOAT64.encode(x).tolist()

    midpoints = FLOAT64.encode((x + above) / 2)[np.isfinite(above)].tolist()
    near = [
        m + step + sign for m, step, sign in itertools.product(midpoints, (-1, 0, 1), (0, 2**63))
    ]
    near += FLOAT64.encode([format.largest * 1.001, format.largest * 2, np.inf]).tolist()
    values = FLOAT64.decode(np.array(near, np.uint64)).tolist()
    expected = format.encode([format.narrow(value) for value in values])
    assert run(f"cvt.rn.{name}.f64", [[each] for each in near]) == expected.tolist()


@pytest.mark.parametrize("cupy", ["mock"], indirect=True)
def test_no_nan_can_be_relied_on(run):
    nans = run("add.rn.f32", [(0x7FC00000, ONE)] * 20)
    assert np.isnan(np.array(nans, np.uint32).view(np.float32)).all()
    assert len(set(nans)) == len(nans)


@pytest.mark.parametrize("cupy", ["mock"], indirect=True)
@pytest.mark.parametrize("opcode", ["sad.u32", "add.sat.s32", "max.NaN.f32", "cvt.rna.f32.f32"])
def test_an_unknown_opcode_or_modifier_is_an_error(run, opcode):
    with pytest.raises(KernelError, match=f"does not know the opcode {opcode}, at line 9"):
        run(opcode, [(0, 0)])
