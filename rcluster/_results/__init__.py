"""Immutable results, with R's component names and numbering."""
