"""Builds samebits, and checks it on this machine's GPU. Exits with 0, 1, or 3 for no GPU."""

import argparse
import ctypes
import json
import os
import re
import signal
import sys
import tempfile
import time
from pathlib import Path

from .steps import PASSED, Outcome, Report, Step, run_together

ROOT = Path(__file__).resolve().parents[2]
NO_GPU = 3

# When each stage must be over, in seconds from the start. One that ends early leaves the next more.
BUILT, COMPILED, CHECKED, MEASURED = 180, 270, 400, 470

# The conformance suite has a step of its own.
GPU_TESTS = ("-m", "gpu", "-k", "not test_conformance")
SANITIZER_TOOLS = ("memcheck", "racecheck", "synccheck")
_MOST_TEST_WORKERS = 6
_LAST_LINES = 20  # that are shown of a step that ends the check
_MAY_HAVE_GPU_TESTS = re.compile(r"\b(cupy|gpu)\b")


def has_gpu():
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    return not driver.cuInit(0) and not driver.cuDeviceGetCount(ctypes.byref(count)) and count.value


def _python(*arguments):
    return [sys.executable, *arguments]


def _install(site, *packages):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    return _python("-m", "pip", "install", *offline, "--target", site, *packages)


def _conform(device, work):
    report = work / f"{device}.json"
    command = _python("-m", "samebits", "conform", "--device", device, "--json", report)
    return Step(f"conform on {device}", command)


def files_with_gpu_tests():
    """Other files are left alone, since they may need packages that a GPU machine lacks."""
    paths = sorted((ROOT / "tests").glob("*/test_*.py"))
    return [p.relative_to(ROOT) for p in paths if _MAY_HAVE_GPU_TESTS.search(p.read_text("utf-8"))]


def _tests():
    files = files_with_gpu_tests()
    workers = min(os.cpu_count(), _MOST_TEST_WORKERS)
    options = ["-q", *GPU_TESTS, "-n", workers, "--dist=load", "--tb=short"]
    return Step("tests", _python("-m", "pytest", *options, "-p", "no:cacheprovider", *files))


def _sanitizer(tool):
    options = ["--tool", tool, "--error-exitcode", 1, "--kernel-name", "kns=sb_"]
    options += ["--report-api-errors", "no", "--print-limit", 20, "--show-backtrace", "device"]
    return Step(tool, ["compute-sanitizer", *options, *_python("-m", "gpu_check.sample")])


def same_digest(work):
    try:
        digests = {
            d: json.loads((work / f"{d}.json").read_bytes())["digest"] for d in ("cpu", "cuda")
        }
    except (OSError, ValueError) as error:
        return Outcome("the CPU's digest", "could not compare", output=str(error))
    verdict = PASSED if digests["cpu"] and digests["cpu"] == digests["cuda"] else "failed"
    listed = "\n".join(f"{device:5}{digest}" for device, digest in digests.items())
    return Outcome("the CPU's digest", verdict, output=listed)


def check(report, wheels, work):
    start, sites = time.monotonic(), [work / "package", work / "wheels"]
    paths = [
        *sites,
        ROOT,
        ROOT / "tests",
        ROOT / "tests" / "support",
        *filter(None, [os.environ.get("PYTHONPATH")]),
    ]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        "PYTHONUNBUFFERED": "1",
        "SAMEBITS_TEST_GPU": "1",
    }

    def stage(deadline, *steps):
        run_together(steps, start + deadline, report, cwd=ROOT, env=environment)

    if carried := sorted(wheels.resolve().glob("*.whl")):
        stage(BUILT, Step("wheels", _install(sites[1], *carried)))
    for step in (
        Step("packages", _python("-m", "gpu_check.packages")),
        Step("build", _install(sites[0], ".")),
    ):
        stage(BUILT, step)
        if (outcome := report.outcomes[-1]).verdict != PASSED:
            print(*outcome.output.splitlines()[-_LAST_LINES:], sep="\n", file=sys.stderr)
            return  # the other steps would test nothing, or another copy of samebits
    stage(
        COMPILED,
        Step("machine", _python("-m", "samebits", "info")),
        Step("compile", _python("-m", "gpu_check.precompile")),
    )
    conforms = [_conform(device, work) for device in ("cuda", "cpu")]
    stage(CHECKED, *conforms, _tests(), *map(_sanitizer, SANITIZER_TOOLS))
    report.add(same_digest(work))
    stage(MEASURED, Step("benchmark", _python("-m", "benchmarks.gpu")))


def main():
    parser = argparse.ArgumentParser(prog="gpu_check", description=__doc__)
    parser.add_argument("--report", type=Path, default=ROOT / "build" / "gpu-check.md")
    parser.add_argument("--wheels", type=Path, default=ROOT / "build" / "gpu-wheels")
    options = parser.parse_args()
    if not has_gpu():
        print(
            "gpu-check needs an NVIDIA GPU with a working driver, and finds none.", file=sys.stderr
        )
        return NO_GPU
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the steps are stopped too
    report = Report(options.report)
    with tempfile.TemporaryDirectory(prefix="samebits-gpu-check-") as work:
        check(report, options.wheels, Path(work))
    report.finish()
    return int(not report.passed)


if __name__ == "__main__":
    sys.exit(main())
