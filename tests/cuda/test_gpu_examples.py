"""The docs' examples run on the mock, in an environment that has only what the extra brings."""

import importlib.metadata
import re
import sysconfig
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import mock_gpu
import probe

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("GPU examples")]

NAMESPACES = ("cuda", "nvidia")  # several distributions install into these folders


def with_requirements(name, extras):
    distribution = importlib.metadata.distribution(name)
    yield distribution
    for needed in map(Requirement, distribution.requires or ()):
        if not needed.marker or any(needed.marker.evaluate({"extra": e}) for e in (*extras, "")):
            yield from with_requirements(needed.name, needed.extras)


def link_into(folder, distribution):
    files = (file for file in distribution.files if file.parts[0] != "..")
    for name in {file if file.parts[0] in NAMESPACES else file.parts[0] for file in files}:
        if not (folder / name).is_symlink():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(distribution.locate_file(name))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    if lacking := mock_gpu.missing():
        pytest.skip(f"the mock GPU needs {lacking}")
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for distribution in with_requirements("samebits", ["cuda"]):
        link_into(packages, distribution)

    def run_code(code):
        script = folder / "example.py"
        script.write_text(code, encoding="utf-8")
        # A kernel from CuPy's cache would not show that the headers are there.
        options = {"python": [folder / "bin" / "python"], "CUPY_CACHE_IN_MEMORY": "1"}
        done = mock_gpu.run_program(script, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run_code


def blocks(page, language):
    text = (probe.ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def test_other_packages_are_absent(run):
    with pytest.raises(AssertionError, match="No module named 'pytest'"):
        run("import pytest")


def test_the_page_on_gpus(run):
    assert run("".join(blocks("gpu.md", "python"))) == "".join(blocks("gpu.md", "text"))


def test_the_commands(run):
    output = run("""if True:
        from samebits._tools import cli
        assert cli.main(["info"]) == 0
        assert cli.main(["conform", "--device", "cuda:all", "--case", "exp.txt:3"]) == 0""")
    assert "mock GPU" in output


def test_a_kernel_of_ones_own(run):
    (example,) = (block for block in blocks("linking.md", "python") if "cupy." in block)
    use = "x = cupy.zeros(2); kernel((1,), (2,), (x,)); print(x)"
    assert run(f"import cupy, samebits as sb\n{example}{use}") == "[1. 1.]\n"
    silu = probe.ROOT / "examples" / "with_cupy" / "silu.py"
    assert len(run(silu.read_text(encoding="utf-8")).strip("[ ]\n").split()) == 4
