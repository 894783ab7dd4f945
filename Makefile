PYTHON ?= python3

# The tests run in a private conda-forge environment that holds R. To use your own R instead,
# name a virtual environment that has rpy2 for it: make test TEST_ENV=path/to/venv
TEST_ENV ?= .venv-r
IN_TEST_ENV = PATH="$(abspath $(TEST_ENV))/bin:$$PATH"

.PHONY: tutorial test lint benchmark

tutorial: .venv/.installed
	.venv/bin/python vignettes/clara_tutorial.py

test: lint
	$(IN_TEST_ENV) python -m pytest -n 2

lint: $(TEST_ENV)/.installed
	$(IN_TEST_ENV) python -m ruff check
	$(IN_TEST_ENV) python -m ruff format --check
	$(IN_TEST_ENV) python -m mypy

# Unsetting these lets OpenBLAS choose its best kernel for the peers.
benchmark: $(TEST_ENV)/.installed
	$(IN_TEST_ENV) python -m pip install --quiet --group benchmark
	$(IN_TEST_ENV) env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE python -m benchmarks $(RACES)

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
