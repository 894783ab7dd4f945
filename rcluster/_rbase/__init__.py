"""Base R's arithmetic: its generator, its sampling and its extended sums."""

LARGEST_INTEGER = 2**31 - 1
