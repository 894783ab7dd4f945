"""Distances between objects, stored or computed on demand."""
