"""Measures of how good a partition is."""
