"""Races against R and the Python peers; run ``python -m benchmarks --help``."""
