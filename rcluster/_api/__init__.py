"""The public functions: each one checks, runs and wraps."""
