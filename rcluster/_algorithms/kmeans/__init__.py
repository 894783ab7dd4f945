"""R's three k-means algorithms, with its arithmetic and its restarts."""
