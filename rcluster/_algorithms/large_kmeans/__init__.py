"""k-means on any source: seeding, Lloyd's iteration on exact sums, and mini-batches."""
