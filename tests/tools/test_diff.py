"""`samebits diff`."""

import gzip
import io
import json
import os
import pickle
import shutil
import struct
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from conformance.formats import BFLOAT16
from samebits import _compare
from samebits._tools import cli
from support import LAYOUTS

# As the first release wrote them. The second comes from a sqrt with planted faults.
PASSED, FAILED = (Path(__file__).parent / f"reports/suite-1-{v}.json" for v in ("pass", "mismatch"))
SAVERS = {
    "npy": np.save,
    "stored": lambda file, x: np.savez(file, x=x),
    "compressed": lambda file, x: np.savez_compressed(file, x=x),
}


def saved(x, saver="npy"):
    file = io.BytesIO()
    SAVERS[saver](file, x)
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text.encode() + data


def claiming(shape, descr="<f8"):
    return with_header(repr({"descr": descr, "fortran_order": False, "shape": shape}), bytes(8))


def report(source=PASSED, **changes):
    return json.dumps(json.loads(source.read_text()) | changes).encode()


@pytest.mark.parametrize("savers", ["npy npy", "stored compressed", "compressed compressed"])
@pytest.mark.parametrize(
    "layouts", ["c swapped", "fortran fortran", "fortran c", "swapped fortran"]
)
def test_any_mix_of_layouts(diff, savers, layouts):
    a = np.arange(1, 150_001, dtype="f4").reshape(50, 3, 1000)
    b = a.copy()
    b.view("u4")[[49, 7, 8], [0, 2, 0], [0, 999, 1]] += np.uint32([1, 1, 6])
    (save_a, save_b), (lay_a, lay_b) = savers.split(), map(LAYOUTS.get, layouts.split())
    assert diff(saved(lay_a(a), save_a), saved(lay_b(a), save_b))[0] == 0
    status, text = diff(saved(lay_a(a), save_a), saved(lay_b(b), save_b))
    assert status == 1
    for part in ("3 of 150,000 values differ", "first at [7, 2, 999]", "worst at [8, 0, 1]"):
        assert part in text


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize("order", "CF")
def test_memory_does_not_grow_with_the_files(diff, saver, order):
    shape = (2048, 4096)  # 64 MB
    Path("a").write_bytes(saved(np.zeros(shape), saver))
    changed = np.zeros(shape, ">f8", order)
    changed[::64] = 1
    Path("b").write_bytes(saved(changed, saver))
    tracemalloc.start()
    try:
        status, text = diff("a", "b")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (status, "131,072 of 8,388,608" in text) == (1, True)
    assert peak < changed.nbytes / 4


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.filterwarnings("ignore:Stored array in format 3")
@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        (np.array(1.0), np.array(1 + 2**-52), "worst at [()]: 1.0 and 1.0000000000000002, 1 ULP"),
        (np.empty((0, 2)), np.empty((2, 0), order="F"), "The shapes differ"),
        (np.ones(2), np.ones(2, "f4"), "The dtypes differ: float64 and float32"),
        (np.array([1, 5]), np.array([1, 8]), "5 and 8, 3 apart"),
        (np.array([True]), np.array([False]), "True and False"),
        (np.array([1j]), np.array([complex(-0.0, 1)]), "sign of zero only"),
        (np.array([1 + 1j], ">c8"), np.complex64([1 + 2**-23 + (1 + 2**-21) * 1j]), "4 ULP apart"),
        (np.array([complex(np.nan, 1)]), np.array([complex(1, np.nan)]), "NaN in one only"),
        (np.ones(1, [("π", "f4")]), np.full(1, np.nan, [("π", "f4")]), "NaN in one only"),
        (BFLOAT16.array([1]), LAYOUTS["swapped"](BFLOAT16.array([1 + 2**-6])), "2 ULP apart"),
        (np.array(["a"]), np.array(["\x1b"]), r"a and \x1b"),
    ],
)
def test_each_kind_of_array(diff, saver, a, b, words):
    assert diff(saved(a, saver), saved(a, saver))[0] == 0
    status, text = diff(saved(a, saver), saved(b, saver))
    assert (status, words in text) == (1, True), text


def test_raw_bytes_are_not_bfloat16(diff):
    nans = np.uint16([0x7FC1]), np.uint16([0xFFFF])
    for dtype, status in ((np.dtype("V2"), 1), (BFLOAT16.dtype, 0)):
        for form in (dtype, [("a >V2", dtype)], [("x", [("y", dtype, (1,))])]):
            assert diff(*(saved(bits.view(form)) for bits in nans))[0] == status
    text = diff(saved(nans[0].view("V2")), saved(nans[0].view(BFLOAT16.dtype)))[1]
    assert "The dtypes differ: |V2 and bfloat16" in text


def test_each_field_has_its_own_byte_order(diff):
    little, big = BFLOAT16.dtype, BFLOAT16.dtype.newbyteorder()
    a = np.uint16([0x3F80, 0x3F80]).view([("x", little), ("y", little)])
    b = np.uint16([0x803F, 0x3F83]).view([("x", big), ("y", little)])
    assert ", 3 ULP apart" in diff(saved(a), saved(b))[1]


def test_float8_e5m2_is_compared_in_its_own_steps(diff):
    def float8(*bits):
        return saved(np.uint8(bits).view(ml_dtypes.float8_e5m2))

    assert diff(float8(0x3C, 0x7D), float8(0x3C, 0xFF))[0] == 0  # two NaNs
    for a, b, words in [
        (0x3C, 0x3E, "1 and 1.5, 2 ULP apart"),
        (0x81, 0x02, ", 4 ULP apart"),
        (0x7B, 0x7C, "57344 and inf, 1 ULP apart"),
        (0x00, 0x80, "sign of zero only"),
        (0x7C, 0x7D, "NaN in one only"),
    ]:
        status, text = diff(float8(a), float8(b))
        assert (status, words in text) == (1, True), text
    assert "The values are equal" in diff(float8(0x3E), saved(np.float32([1.5])))[1]


ML_TYPES = [
    t for t in vars(ml_dtypes).values() if isinstance(t, type) and issubclass(t, np.generic)
]


@pytest.mark.parametrize("kind", ML_TYPES)
def test_every_type_of_ml_dtypes(diff, kind):
    size = np.dtype(kind).itemsize
    for form in (kind, [("x", kind, (2,))]):
        a, b = (np.full(2 * size, byte, np.uint8).view(form) for byte in (0, 1))
        status, text = diff(saved(a), saved(a))
        assert (status, kind.__name__ in text or "bytes of an unnamed type" in text) == (0, True)
        assert diff(saved(a), saved(b))[0] == 1


def test_a_header_from_python_2(diff):
    text = "{'descr': '<f8', 'fortran_order': False, 'shape': (1L,), }"
    assert diff(with_header(text, bytes(8)), saved(np.zeros(1)))[0] == 0


def test_padding_and_titles_are_not_differences(diff):
    padded = np.dtype([(("Count", "n"), "u1"), ("x", "f8")], align=True)
    a = np.full(padded.itemsize, 0xFF, np.uint8).view(padded)
    a["n"], a["x"] = 1, 2
    assert diff(saved(a), saved(np.array([(1, 2)], [("n", "u1"), ("x", "f8")])))[0] == 0


WIDE = 1 << 25  # bytes


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize(
    "dtype",
    [
        f"S{WIDE}",
        f"U{WIDE // 4}",
        f"V{WIDE}",
        [("a", "u1", (WIDE,))],
        [("a", [("b", "f4", (WIDE // 16,)), ("c", f"S{WIDE // 4}")], (2,))],
    ],
    ids=["bytes", "text", "void", "subarray", "nested"],
)
def test_memory_does_not_grow_with_an_item(diff, saver, dtype):
    content = np.zeros(WIDE, np.uint8)
    Path("a").write_bytes(saved(content.view(dtype), saver))
    content[-4] = 65
    Path("b").write_bytes(saved(content.view(dtype), saver))
    tracemalloc.start()
    try:
        status, text = diff("a", "b")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (status, "1 of 1 value differs" in text, len(text) < 1000) == (1, True, True)
    assert peak < WIDE / 2


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize("orders", ["CC", "FF", "CF"])
def test_wide_items_differ_as_narrow_ones_do(diff, monkeypatch, saver, orders):
    def records(number, text, order, align):
        inner = [("x", number, (30,)), ("s", text)]
        return np.zeros((2, 3), np.dtype([("n", "i1"), ("in", inner, (2,))], align=align), order)

    a, b = records("<f4", "<U20", orders[0], False), records(">f4", ">U40", orders[1], True)
    a["in"]["s"] = b["in"]["s"] = "twenty characters..."
    b["in"]["s"][0, 1, 1] += "and more"
    b["in"]["x"][0, 2, 1, 29] = -0.0
    b["in"]["x"][1, 0, 0, [3, 20]] = 2**-149, 5 * 2**-149
    b["in"]["x"][1, 2, 1, [0, 17]] = 1, np.nan
    for tile_bytes in (1 << 19, 64):
        monkeypatch.setattr(_compare, "_TILE_BYTES", tile_bytes)
        status, text = diff(saved(a, saver), saved(b, saver))
        words = " ".join(text.split())
        counts = "4 to 7 ULP apart 1 NaN in one only 1 sign of zero only 1 unequal 1"
        assert (status, f"4 of 6 values differ: {counts} first at [0, 1]" in words) == (1, True)
    assert "first NaN at [1, 2]: the parts 0.0 and nan" in words
    assert "worst at [1, 0]: the parts 0.0 and 7e-45, 5 ULP apart" in words


def test_a_billion_parts_that_have_no_bytes(diff):
    header = claiming((1,), [("x", "<u8"), ("none", [("q", "<f8", (0,))], (2,) * 30)])[:-8]
    status, text = diff(header + bytes(8), header + struct.pack("<Q", 3))
    assert (status, "the parts 0 and 3" in text) == (1, True)


def test_text_that_is_not_unicode_is_shown_as_bytes(diff):
    status, text = diff(saved(np.array(["a"])), saved(np.uint32([2**32 - 1]).view("U1")))
    assert (status, "a and bytes ffffffff" in text) == (1, True)


def test_a_long_value_is_cut_short(diff):
    assert len(diff(*(saved(np.array([letter * 99_999])) for letter in "ab"))[1]) < 1000


def test_members_are_paired_by_name(diff):
    x, y = saved(np.ones(2)), saved(np.zeros(2))
    assert diff(zipped({"x.npy": x, "y.npy": y}), zipped({"y.npy": y, "x.npy": x}))[0] == 0
    assert diff(zipped({}), zipped({})) == (0, "The same: 0 arrays.\n")
    status, text = diff(zipped({"x.npy": x, "y.npy": y}), zipped({"x.npy": x, "z\n.npy": y}))
    assert status == 1
    assert text.endswith(
        "y:\n  It is only in one.\nz\\n:\n  It is only in two.\n2 of 3 arrays differ.\n"
    )


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def with_bad_crc(method):
    content = bytearray(zipped({"x.npy": saved(np.arange(9999.0))}, method))
    content[content.rindex(b"PK\x01\x02") + 16] ^= 1
    return bytes(content)


def safetensors(length):
    header = json.dumps({"w": {"dtype": "F64", "shape": [1], "data_offsets": [0, 8]}})
    return struct.pack("<Q", length) + header.ljust(length).encode() + bytes(8)


GOOD = saved(np.arange(9999.0))
GOOD_NPZ = zipped({"x.npy": GOOD})
BAD = {
    "empty": (b"", "it is empty"),
    "image": (b"\x89PNG\r\n\x1a\n\0\0", "it is not a .npy file"),
    "netCDF-3": (b"CDF\x01\0\0\0\0", "convert it"),
    "gzip": (gzip.compress(GOOD), "unpack it"),
    "pickle": (pickle.dumps(Trap()), "pickle"),
    "old pickle": (pickle.dumps(Trap(), 2), "pickle"),
    "starts like a pickle": (b"\x80\x03\xff\xfe" * 9, "it is not a .npy file"),
    "objects": (saved(np.array([Trap()])), "pickled"),
    "object field": (saved(np.array([(Trap(),)], [("x", "O")])), "pickled"),
    "pickle in a zip": (zipped({"model.pkl": pickle.dumps(Trap())}), "pickle"),
    "other zip": (zipped({"sheet.xml": b"<a/>"}), "not a .npz"),
    "foreign member": (zipped({"x.npy": b"1.0, 2.0, 3.0"}), "not a .npy array"),
    "cut magic": (GOOD[:3], "truncated"),
    "cut header": (GOOD[:40], "truncated"),
    "cut data": (GOOD[:-1], "truncated"),
    "cut npz": (GOOD_NPZ[:-30], "truncated"),
    "cut member": (zipped({"x.npy": GOOD[:-1]}, zipfile.ZIP_DEFLATED), "truncated"),
    "two arrays": (GOOD + GOOD, "more than one array"),
    "newer npy": (b"\x93NUMPY\x09\x00" + GOOD[8:], "version 9.0"),
    "huge shape": (claiming((10**15,)), "claims 8,000,000,000,000,000 bytes"),
    "huge member": (zipped({"x.npy": claiming((10**15,))}, zipfile.ZIP_DEFLATED), "claims"),
    "huge header": (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "claims to be 4,294,967,295 bytes"),
    "huge and empty": (claiming((0, 10**30))[:-8], "impossible shape"),
    "huge in bytes": (claiming((0, 2**62))[:-8], "impossible shape"),
    "no bytes": (claiming((10**15,), "|V0")[:-8], "no bytes"),
    "negative shape": (claiming((-1, -1)), "header is damaged"),
    "bad dtype": (claiming((1,), "<z8"), "header is damaged"),
    "bad syntax": (with_header("{'descr': ((("), "header is damaged"),
    "long double": (saved(np.ones(1, np.clongdouble)), "cannot compare"),
    "stored crc": (with_bad_crc(zipfile.ZIP_STORED), "CRC"),
    "compressed crc": (with_bad_crc(zipfile.ZIP_DEFLATED), "CRC"),
    "other json": (b'{"a": 1}', "not a conformance report"),
    "two reports": (report() + b"\n" + report(), "more text follows"),
    "cut report": (report()[:-9], "truncated"),
    "newer report": (report(version=99), "version 99"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_gets_one_line(diff, name):
    content, cause = BAD[name]
    good = {b"PK": GOOD_NPZ, b'{"': report()}.get(content[:2], GOOD)
    for files, blamed in (((content, good), "one"), ((good, content), "two")):
        status, text = diff(*files)
        assert (status, text.count("\n")) == (2, 1)
        assert text.startswith(f"samebits: cannot use {blamed}")
        assert cause in text
    assert not Path("unpickled").exists()


@pytest.mark.parametrize("length", [123, 128, 640, 1152])
def test_safetensors_that_start_like_json_or_a_pickle(diff, length):
    pytest.importorskip("safetensors")
    assert diff(safetensors(length), safetensors(1000))[0] == 0


def test_a_member_of_objects_is_named_and_never_loaded(diff):
    def archive(x, objects):
        members = {f"{k}.npy": saved(np.ones(1)) for k in range(30)}
        return zipped(members | {"x.npy": saved(x), "notes.npy": saved(np.array(objects))})

    a = archive(1.0, [Trap()])
    status, text = diff(a, a)
    assert (status, text.startswith("notes:\n  It holds pickled Python objects")) == (0, True)
    status, text = diff(a, archive(1 + 2**-52, [Trap()]))
    assert (status, "1 ULP apart" in text, "1 of 32 arrays" in text) == (1, True, True)
    for other in ([Trap(), None], [1.0]):
        status, text = diff(a, archive(1.0, other))
        assert (status, "Its bytes differ." in text) == (1, True)
    assert not Path("unpickled").exists()


def test_a_bad_member_counts_even_if_it_has_no_partner(diff):
    assert "CRC" in diff(with_bad_crc(zipfile.ZIP_DEFLATED), zipped({}))[1]


@pytest.mark.parametrize("saver", SAVERS)
def test_no_damage_passes_unnoticed_or_gives_a_traceback(diff, saver):
    good = saved(np.arange(1.0, 4.0), saver)
    for place in range(len(good)):
        assert diff(good[:place], good)[0] == 2
        damaged = good[:place] + bytes([good[place] ^ 1 << place % 8]) + good[place + 1 :]
        if diff(damaged, good)[0] == 0:  # then the byte must have been a date, or padding
            loaded = np.load(io.BytesIO(damaged))
            assert (loaded if saver == "npy" else loaded["x"]).tolist() == [1, 2, 3]


def test_what_is_no_file(diff):
    os.mkfifo("pipe")
    for path, cause in (("absent", "No such file"), ("pipe", "not a regular")):
        status, text = diff(GOOD, path)
        assert (status, f" {path}: " in text, cause in text) == (2, True, True)


def test_files_of_two_kinds(diff):
    words = "samebits: cannot compare one, a .npy file, with two, a conformance report\n"
    assert diff(GOOD, report()) == (2, words)
    assert diff(GOOD, ".")[1].endswith("with ., a folder\n")


def test_reports_say_who_is_wrong(diff):
    status, text = diff(report(), report(FAILED))
    assert status == 1
    for part in (
        "A (one) is right.\nB (two) is wrong:\n  avx2, 1 thread: 3 cases",
        "3 of 22 values differ:\n    1 ULP apart        1\n    sign of zero only  2",
        "worst at sqrt.txt:17: 1.4142135 and 1.4142137",
    ):
        assert part in text
    status, text = diff(FAILED, FAILED)
    assert (status, text.count("is wrong")) == (0, 2)


def test_reports_that_disagree_in_a_complex_number(diff):
    failed = json.loads(FAILED.read_text())
    failed["runs"][1]["failures"][0] |= {
        "operation": "sqrt complex64 complex64",
        "expected": "3f800000,40000000",
        "obtained": "3f800000,40000003",
    }
    status, text = diff(PASSED, json.dumps(failed).encode())
    assert (status, "Among the parts of their complex64 results" in text) == (1, True)
    assert "2.0 and 2.0000007, 3 ULP apart" in text


def test_another_machine_is_not_a_difference(diff):
    status, text = diff(report(), report(device="cuda:0", environment={"gpu": "\x1b[2J"}))
    assert (status, "device: cpu | cuda:0" in text, "\x1b" in text) == (0, True, False)


def test_reports_without_digests_to_compare(diff):
    not_run = report(verdict="not-run", reason="no GPU", digest=None, runs=[])
    for other in (report(), report(FAILED), not_run):
        for status, text in (diff(other, not_run), diff(not_run, other)):
            assert (status, "did not run: no GPU" in text) == (2, True)
    status, text = diff(report(), report(level="full", digest="0" * 64))
    assert (status, "They ran different cases" in text) == (1, True)


def test_a_report_says_nothing_of_a_case_that_it_did_not_run(diff):
    status, text = diff(report(level="case", case="a:1"), report(FAILED, level="case", case="b:2"))
    assert (status, "The cases differ: a:1 and b:2." in text) == (1, True)
    assert "They disagree" not in text
    assert diff(report(level="case", case="a:1"), report(level="case", case="b:2"))[0] == 1


@pytest.mark.parametrize("error", [RuntimeError("no such ISA"), KeyError("a bug")])
def test_a_failure_to_run_is_no_mismatch(monkeypatch, capsys, error):
    def fail(a, b):
        raise error

    monkeypatch.setattr("samebits._tools.diff.diff", fail)
    assert cli.main(["diff", "a", "b"]) == 3
    shown = capsys.readouterr().err
    assert error.args[0] in shown
    assert ("Traceback" in shown) == isinstance(error, KeyError)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_report_that_was_saved_again(diff, encoding):
    assert diff(PASSED.read_text().replace("\n", "\r\n").encode(encoding), PASSED)[0] == 0


def test_the_command_on_a_new_report_and_a_released_one(tmp_path):
    def samebits(*arguments):
        command = [sys.executable, "-m", "samebits", *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    samebits("conform", "--json", "new")
    shutil.copy(PASSED, tmp_path / "old")
    assert samebits("diff", "new", "new").returncode == 0
    done = samebits("diff", "old", "new")
    assert (done.returncode, done.stderr) == (1, "")
    assert "The suites differ: 1 and " in done.stdout
    assert done.stdout.count("is right") == 2
