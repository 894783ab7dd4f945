"""k-means: R's three algorithms, and the exact methods for large data."""
