PYTHON ?= python3

# The tests run in a private conda-forge environment that holds R. To use your own R instead,
# name a virtual environment that has rpy2 for it: make test TEST_ENV=path/to/venv
TEST_ENV ?= .venv-r
GPU_ENV ?= .venv-gpu
PLATFORMS ?= build/platforms
TORCH ?= 2.13.0
IN_TEST_ENV = PATH="$(abspath $(TEST_ENV))/bin:$$PATH"

.PHONY: tutorial test lint docs benchmark test-gpu test-interpreter test-platforms benchmark-gpu

tutorial: .venv/.installed
	.venv/bin/python vignettes/clara_tutorial.py

test: lint
	$(IN_TEST_ENV) python -m pytest -n 2

lint: $(TEST_ENV)/.installed
	$(IN_TEST_ENV) python -m ruff check
	$(IN_TEST_ENV) python -m ruff format --check
	$(IN_TEST_ENV) python -m mypy

docs: $(TEST_ENV)/.installed
	$(IN_TEST_ENV) python -m pip install --quiet --group docs
	$(IN_TEST_ENV) python scripts/assemble_site.py
	$(IN_TEST_ENV) python -m mkdocs build --strict

# Unsetting these lets OpenBLAS choose its best kernel for the peers.
benchmark: $(TEST_ENV)/.installed
	$(IN_TEST_ENV) python -m pip install --quiet --group benchmark
	$(IN_TEST_ENV) env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE python -m benchmarks $(RACES)

# These three need no R, but torch, which is large.
test-gpu: $(GPU_ENV)/.installed
	$(GPU_ENV)/bin/python -m pytest tests/gpu/test_device.py

test-interpreter: $(GPU_ENV)/.installed
	TRITON_INTERPRET=1 $(GPU_ENV)/bin/python -m pytest -n 2 tests/gpu/test_device.py
	$(GPU_ENV)/bin/python -m pytest -n 2 tests/gpu/test_compiling.py

benchmark-gpu: $(GPU_ENV)/.installed
	$(GPU_ENV)/bin/python -m pip install --quiet flash-kmeans pillow scikit-learn
	$(GPU_ENV)/bin/python -m benchmarks.gpu

# R's recorded answers and the tutorial, on Windows under wine and on Arm under qemu.
test-platforms: test-on-windows test-on-arm

test-on-%: $(PLATFORMS)/%/python
	$< -m pytest -q -p no:cacheprovider tests/test_recorded.py tests/test_extended.py tests/test_published.py
	$< vignettes/clara_tutorial.py

.PRECIOUS: $(PLATFORMS)/%/python
$(PLATFORMS)/%/python: scripts/python_for_%.sh pyproject.toml
	$< $(@D) pytest $$($(PYTHON) -c "import tomllib; \
		print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'])")

$(GPU_ENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(GPU_ENV)
	$(GPU_ENV)/bin/python -m pip install --quiet --editable ".[gpu,dask,parquet]" pytest pytest-xdist "torch==$(TORCH)"
	touch $@

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | .venv/bin/python
	.venv/bin/python -m pip install --quiet --editable .
	touch $@

.venv-r/bin/R: scripts/create_r_environment.py | .venv/bin/python
	.venv/bin/python -m pip install --quiet "py-rattler>=0.30,<0.31"
	.venv/bin/python scripts/create_r_environment.py .venv-r
	touch $@

$(TEST_ENV)/.installed: pyproject.toml $(if $(filter .venv-r,$(TEST_ENV)),.venv-r/bin/R)
	$(IN_TEST_ENV) python -m pip install --quiet "pip>=25.1"
	$(IN_TEST_ENV) python -m pip install --quiet --editable . --group test
	touch $@
