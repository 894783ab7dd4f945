"""Base R's arithmetic: its generator, its sampling and its extended sums."""
