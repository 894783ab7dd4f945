"""Clustering by density, and the searches for neighbours that it needs."""
