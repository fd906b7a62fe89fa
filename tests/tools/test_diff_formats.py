"""`samebits diff` on the formats that other libraries read, and on folders."""

import json
import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from samebits._tools.diff import limits

X = np.arange(1.0, 13.0).reshape(3, 4)
Y = X.copy()
Y.view("u8")[2, 1] += 3
WORST = "10.0 and 10.000000000000005, 3 ULP apart"


def save_safetensors(path, arrays, **options):
    pytest.importorskip("safetensors.numpy").save_file(arrays, path, **options)


def save_checkpoint(path, arrays, **options):
    torch = pytest.importorskip("torch")
    torch.save({name: torch.from_numpy(x) for name, x in arrays.items()}, path, **options)


def save_hdf5(path, arrays, **options):
    with pytest.importorskip("h5py").File(path, "w") as file:
        for name, x in arrays.items():
            file.create_dataset(name, data=x, **options)


def save_parquet(path, arrays, **options):
    columns = {name: x.ravel() if hasattr(x, "ravel") else x for name, x in arrays.items()}
    table = pytest.importorskip("pyarrow").table(columns)
    pytest.importorskip("pyarrow.parquet").write_table(table, path, **options)


# Each with options that store the same values in another way.
FORMATS = {
    "safetensors": (save_safetensors, {}),
    "torch": (save_checkpoint, {"_use_new_zipfile_serialization": False}),
    "h5py": (save_hdf5, {"chunks": (2, 3), "compression": "gzip", "dtype": ">f8"}),
    "pyarrow": (save_parquet, {"row_group_size": 5, "compression": "zstd"}),
}
each_format = pytest.mark.parametrize(
    "library",
    [pytest.param(name, marks=[pytest.mark.slow] * (name == "torch")) for name in FORMATS],
)


@each_format
def test_arrays_are_paired_by_name_however_they_are_stored(diff, library):
    save, options = FORMATS[library]
    save("a", {"x": X, "y": -X})
    save("b", {"y": -X, "x": X}, **options)
    save("c", {"x": Y, "z": -X}, **options)
    assert diff("a", "b")[0] == 0
    status, text = diff("a", "c")
    assert status == 1
    for part in (WORST, "y:\n  It is only in a.", "z:\n  It is only in c.", "3 of 3 "):
        assert part in text


@each_format
def test_a_missing_library_is_named(diff, monkeypatch, library):
    FORMATS[library][0]("a", {"x": X})
    for name in (library, f"{library}.parquet"):
        monkeypatch.setitem(sys.modules, name, None)
    status, text = diff("a", "a")
    assert (status, text.endswith(f"pip install {library}\n")) == (3, True)


@each_format
def test_a_file_that_is_cut_short_gets_one_line(diff, library):
    FORMATS[library][0]("a", {"x": X})
    content = Path("a").read_bytes()
    for length in np.linspace(100, len(content) - 1, 12).astype(int):
        status, text = diff("a", content[:length])
        assert (status, text.count("\n"), " two" in text) == (2, 1, True), text


_PEAK = """
import re, sys
from samebits._tools import cli
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
cli.main(["diff", "small", "small"])
before = peak()
status = cli.main(["diff", "a", "b"])
print(status, peak() - before)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@each_format
def test_memory_does_not_grow_with_an_array(diff, library):
    save = FORMATS[library][0]
    x = np.random.default_rng(1).random((4096, 4096))  # 128 MiB
    options = {"h5py": {"chunks": (4096, 16)}, "pyarrow": {"row_group_size": x.size}}
    save("small", {"x": X})
    for name in "ab":
        save(name, {"x": x}, **options.get(library, {}))
        x[-1, -1] += 1
    done = subprocess.run([sys.executable, "-c", _PEAK], capture_output=True, text=True)
    status, growth = map(int, done.stdout.split()[-2:])
    assert (status, "1 of 16,777,216 values" in done.stdout) == (1, True)
    assert growth < x.nbytes * 0.75  # and to load both would take twice x
    for name in "ab":
        Path(name).unlink()


def test_safetensors_of_narrow_types_and_their_metadata(diff):
    pytest.importorskip("safetensors")

    def saved(last_bits, step):
        header = {"__metadata__": {"step": step}}
        for k, dtype in enumerate(("BF16", "F8_E5M2", "F8_E4M3")):
            shape = [1] if dtype == "BF16" else [2]
            header[dtype] = {"dtype": dtype, "shape": shape, "data_offsets": [2 * k, 2 * k + 2]}
        text = json.dumps(header).encode()
        return struct.pack("<Q", len(text)) + text + bytes([last_bits, 0x3F]) * 3

    assert diff(saved(0, "1"), saved(0, "1"))[0] == 0
    text = diff(saved(0, "1"), saved(2, "2"))[1]
    assert "0.5 and 0.507812, 2 ULP apart" in text
    assert (text.count("2 ULP apart"), text.count("unequal"), "'1' and '2'" in text) == (2, 2, True)


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_all_that_a_checkpoint_holds(diff):
    torch = pytest.importorskip("torch")

    def checkpoint(k):
        x = torch.tensor([[1.0, 0], [0, 1 + k / 64]])
        narrow = (torch.bfloat16, torch.float8_e4m3fn)
        return {
            "model": {str(dtype)[6:]: (x + k).to(dtype).T for dtype in narrow},
            "optimizer": {"state": {0: torch.nn.Parameter(x), "0": x.to_sparse()}},
            "conjugate": torch.tensor([k * 1j]).conj(),
            "losses": [0.5, 1 + k * 2**-52],
            "epoch": k,
            "others": ("text" * k, None if k else {}, 2**70 + k, {"a", k}),
        }

    for name, k in (("a", 0), ("b", 0), ("c", 1)):
        torch.save(checkpoint(k), name)
    assert diff("a", "b")[0] == 0
    status, text = diff("a", "c")
    assert (status, text.splitlines()[-1]) == (1, "11 of 13 items differ.")
    for part in ("model/bfloat16:", "optimizer/state[0]:", "optimizer/state/0/values:", "1 ULP"):
        assert part in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strides", "offset"), [((1, 500), 0), ((500, 1), 77), ((2000, 2), 1)], ids=str
)
def test_large_tensors_in_any_layout(diff, strides, offset):
    torch = pytest.importorskip("torch")
    view = torch.zeros(10**6, dtype=torch.float64).as_strided((500, 500), strides, offset)
    x = np.random.default_rng(1).random((500, 500))
    save_checkpoint("a", {"x": x})
    x[400, 7] = np.nextafter(x[400, 7], 2)
    for name in "bc":
        torch.save({"x": view.copy_(torch.from_numpy(x))}, name)
        x[3, 499] += 1
    for other, place in (("a", "[400, 7]"), ("c", "[3, 499]")):
        text = diff(other, "b")[1]
        assert ("1 of 250,000 values" in text, f"first at {place}" in text) == (True, True), text


@pytest.mark.slow
def test_checkpoints_that_are_refused(diff, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(limits, "MOST_MEMBERS", 1000)
    endless, doubling = [], [1]
    endless.append(endless)
    for _ in range(60):
        doubling = [doubling, doubling]
    for content, cause in (
        (Trap(), "mkdir, which PyTorch does not load with weights_only"),
        (endless, "limit of 100 levels"),
        (doubling, "limit of 1,000 entries"),
        (torch.zeros(1).expand(10**15), "claims 4,000,000,000,000,000 bytes"),
    ):
        torch.save(content, "a")
        status, text = diff("a", "a")
        assert (status, cause in text) == (2, True), text
    assert not Path("unpickled").exists()


def test_all_that_an_hdf5_file_holds(diff):
    h5py = pytest.importorskip("h5py")

    def save(name, k, **options):
        with h5py.File(name, "w", **options) as file:
            file.attrs.update({"_NCProperties": name, "title": f"run {k}"})
            file["padding"] = np.zeros(3, int)
            file["g/scalar"] = 1.0 + k
            file["g/scalar"].attrs["factor"] = np.float32(k)
            file["g/loop"] = file["g"]
            file["strings"] = ["a", "b" * (1 + 500 * k)]
            file["records"] = np.array([(1, k)], "i4, f8")
            file["long"] = np.array([1 + np.finfo(np.longdouble).eps * k])
            file["empty"] = h5py.Empty("f8")
            file["none"] = np.zeros((0, k))
            file["soft"] = h5py.SoftLink(f"/nowhere{k}")
            file["external"] = h5py.ExternalLink(f"absent{k}.h5", "/")
            file.attrs["reference"] = file["strings" if k else "records"].ref
            ragged = file.create_dataset("ragged", (2,), h5py.vlen_dtype("f8"))
            ragged[0], ragged[1] = [1.0], [1.0, -0.0 if k else 0.0]
            file.create_dataset("vectors", (2,), "(3,)f4")[1] = [k] * 3

    save("a", 0), save("b", 0, userblock_size=512), save("c", 1)
    status, text = diff("a", "b")
    assert status == 0, text
    status, text = diff("a", "c")
    assert (status, text.splitlines()[-1]) == (1, "12 of 15 items differ."), text
    for part in ("/g/scalar, attribute 'factor':", "'/records' and '/strings'", "[1.0, -0.0]"):
        assert part in text


def test_hdf5_files_that_are_refused(diff):
    h5py = pytest.importorskip("h5py")
    with h5py.File("deep", "w") as deep, h5py.File("huge", "w") as huge:
        deep.create_group("g/" * 500)
        huge.create_dataset("x", (10**7, 10**7), "f8", chunks=(1, 100))
    for name, cause in (("deep", "limit of 100 levels"), ("huge", "claims 800,000,000,000,000")):
        status, text = diff(name, name)
        assert (status, cause in text) == (2, True), text


def test_all_that_a_parquet_file_holds(diff):
    arrow = pytest.importorskip("pyarrow")

    def columns(k, strings):
        return {
            "null or NaN": [1.0, float("nan") if k else None],
            "null or zero": [0 if k else None, 1],
            "big": [None, 2**60 + k],
            "flag": [None, bool(k)],
            "half": np.float16([1, 1 + k / 1024]),
            "a.b": strings(["x", "y" * (1 + k)]),
            "time": arrow.array([0, k], arrow.timestamp("ns")),
            "vectors": [[1.0], [-0.0 if k else 0.0]],
        }

    save_parquet("a", columns(0, arrow.array))
    save_parquet("b", columns(0, lambda texts: arrow.array(texts).dictionary_encode()))
    save_parquet("c", columns(1, lambda texts: arrow.array(texts, arrow.large_string())))
    assert diff("a", "b")[0] == 0
    text = diff("a", "c")[1]
    assert (text.count("1 of 2 values differs"), "dtypes differ" in text) == (8, False), text
    for part in ("None and nan", "None and 0", "1 ULP apart", "00.000000001"):
        assert part in text


def write_folder(name, files):
    for path, content in files.items():
        Path(name, path).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            Path(name, path).write_bytes(content)
        else:
            np.save(Path(name, path), content)


def test_folders(diff):
    common = {"empty": b"", **{f"many/{k}.png": b"\0same" for k in range(30)}}
    write_folder("a", common | {"in/x.npy": X, "t.csv": b"1,2\n", "plot.png": b"\1a"})
    write_folder("b", common | {"in/x.npy": X.astype(">f8"), "t.csv": b"1;2.0", "plot.png": b"\1a"})
    write_folder("c", common | {"in/x.npy": Y, "plot.png": b"\1b"})
    Path("a/in/loop").symlink_to("..")
    assert diff("a", "b") == (0, "The same: 34 files.\n")
    status, text = diff("a", "c")
    assert (status, text.splitlines()[-1], "many" in text) == (1, "3 of 34 files differ.", False)
    for part in (WORST, "t.csv:\n  It is only in a.", "plot.png:\n  The bytes differ"):
        assert part in text


def test_a_folder_that_is_too_deep_is_refused(diff):
    Path("a", *"d" * 110).mkdir(parents=True)
    assert diff("a", "a") == (
        2,
        "samebits: cannot use a: it nests deeper than the limit of 100 levels\n",
    )
