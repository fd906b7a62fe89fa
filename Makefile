# Every target sets up what it needs in .venv. Only Python 3.11+ and a C compiler must be there.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet
PYTEST := $(BIN)/python -m pytest -n auto

SOURCES := pyproject.toml CMakeLists.txt \
	$(shell find native kernels python conformance/vectors -type f -not -name '*.pyc')
C_FILES := $(shell find native kernels conformance tests benchmarks examples -type f \
	\( -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' -o -name '*.[ch]pp' \) -not -path '*/tables/*')

.PHONY: aarch64 aarch64-run machines cuda12 gpu-check demo docs quick test test-all lint benchmark exhaustive tables vectors environment

demo: $(VENV)/package $(VENV)/group-demo
	$(BIN)/python examples/demo.py
	$(BIN)/samebits conform

# The API's pages come from the source, so this needs no build of the package.
docs: $(VENV)/group-docs
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

# Cheap files from each folder of tests. Together they take under a minute on two cores.
QUICK := c/test_c_accumulator calls/test_errors cuda/test_cuda_host functions/test_conversions \
	functions/test_exponentials interop/test_labels packaging/test_docs \
	packaging/test_public_objects random/test_random reductions/test_matmul \
	run/test_run_numpy_bits tools/test_bits tools/test_compare tools/test_reports tools/test_vectors

quick: $(VENV)/package $(VENV)/group-test
	$(PYTEST) -m 'not slow' $(QUICK:%=tests/%.py)

test: $(VENV)/package $(VENV)/group-test
	$(PYTEST) -m 'not slow' $(TESTS)

test-all: $(VENV)/package $(VENV)/group-test
	$(PYTEST) $(TESTS)

benchmark: $(VENV)/package $(VENV)/group-benchmark $(VENV)/group-rivals
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE OPENBLAS_NUM_THREADS=1 \
		$(BIN)/python -m benchmarks $(TABLES)

exhaustive: $(VENV)/package $(VENV)/group-test
	PYTHONPATH=.:tests/support $(BIN)/python tests/functions/every_input.py $(NAMES)

machines: $(VENV)/package $(VENV)/group-optional-tests
	$(BIN)/python tests/run/compare_machines.py $(NAMES)

# The extras for CUDA 12 and 13 exclude each other, so this has an environment of its own.
CUDA12 := build/cuda12
cuda12: $(VENV)/package
	$(PYTHON) -m venv --without-pip $(CUDA12)
	rm -f $(CUDA12)/*.whl
	$(BIN)/python -m pip wheel --quiet --no-deps --no-build-isolation \
		--config-settings build-dir=$(VENV)/build --wheel-dir $(CUDA12) .
	$(BIN)/python -m pip --python $(CUDA12) uninstall --quiet --yes samebits
	$(BIN)/python -m pip --python $(CUDA12) install --quiet --no-compile --group cuda12-tests \
		"$$(echo $(CUDA12)/*.whl)[cuda12]"
	$(CUDA12)/bin/python -m pytest tests/cuda/cuda_12_checks.py

# It uses the packages that $(PYTHON) has, since a GPU machine may have no network.
gpu-check:
	$(PYTHON) -m tests.gpu_check $(if $(REPORT),--report "$(REPORT)")

MAKE_ARM_PYTHON := tests/aarch64/make_python.sh $(abspath $(BIN))/python
ARM_PYTHON := build/aarch64/python/bin/emulated-python
# The tests of results that need no other framework and start no compiled program.
ON_ARM := reductions functions/test_conversions.py functions/test_exact_results.py \
	calls/test_errors.py calls/test_field_cases.py calls/test_fp_mode.py calls/test_layouts.py \
	tools/test_bits.py

aarch64: $(VENV)/package $(VENV)/group-test
	$(MAKE_ARM_PYTHON) gmpy2 hypothesis pytest pytest-xdist scipy
	$(ARM_PYTHON) -m samebits info
	$(ARM_PYTHON) -m samebits conform
	$(ARM_PYTHON) -m pytest $(or $(TESTS),$(ON_ARM:%=tests/%))

aarch64-run: $(VENV)/package $(VENV)/group-test
	$(PIP) pandas scikit-learn
	$(MAKE_ARM_PYTHON) pandas scikit-learn scipy
	$(BIN)/python -m pytest $(or $(TESTS),tests/aarch64)

tables: $(VENV)/group-test
	$(BIN)/python native/derive/generate.py $(NAMES)

vectors: $(VENV)/group-test
	$(BIN)/python -m conformance.generate $(NAMES)

TIDY := $(BIN)/clang-tidy --quiet
# The slow path analysis runs once, on scalar lanes.
TIDY_AGAIN := $(TIDY) --checks='-clang-analyzer-*'
# These hold every function at once, which is too much for it.
WHOLE_CORE := native/cpu/map/isa/scalar_calls.c native/libm/isa/complex_calls.c \
	tests/native/inline_runner.c
AVX512_ONLY := tests/native/singles_probe.c
LOOPS := native/cpu/*/isa/*.c native/blas/isa/*.c
PYTHON_INCLUDES = $(shell $(BIN)/python -c 'import numpy, sysconfig; \
	print("-isystem", sysconfig.get_path("include"), "-isystem", numpy.get_include())')
TIDY_FLAGS = $(PYTHON_INCLUDES) -std=c11 -Inative/include -Inative/cpu -DSB_COMPILER='""' -DSB_HAVE_AVX2 \
	-DFUNCTION=exp -DFLOAT_FUNCTION=expf -DARITY=1 \
	-DSLEEF_DOUBLE=f -DSLEEF_FLOAT=g -DVECTOR_BYTES=16 \
	-DSB_HEADER='"samebits/elementary/exp.h"' -DSB_NAME=exp -DSB_ARITY=1

lint: $(VENV)/package $(VENV)/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=python $(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	printf '%s\n' $(filter-out $(WHOLE_CORE) $(AVX512_ONLY),$(filter %.c,$(C_FILES))) \
		| xargs -P 2 -I {} $(TIDY) {} -- $(TIDY_FLAGS)
	$(TIDY_AGAIN) $(WHOLE_CORE) -- $(TIDY_FLAGS)
	$(TIDY_AGAIN) $(LOOPS) -- $(TIDY_FLAGS) -DSB_TARGET_AVX2 -mavx2 -mfma
	$(TIDY_AGAIN) $(LOOPS) $(AVX512_ONLY) -- $(TIDY_FLAGS) -DSB_TARGET_AVX512 -march=x86-64-v4

environment: $(VENV)/ready

$(VENV)/ready:
	$(PYTHON) -m venv $(VENV)
	$(PIP) 'pip>=25.1'
	touch $@

$(VENV)/group-%: pyproject.toml $(VENV)/ready
	$(PIP) --group $*
	touch $@

# The tests run against the wheel, as a user would have it. Its C is compiled only where it changed.
$(VENV)/package: $(SOURCES) $(VENV)/group-build
	$(PIP) --no-build-isolation --config-settings build-dir=$(VENV)/build .
	touch $@
