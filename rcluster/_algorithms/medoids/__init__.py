"""Partitioning around medoids: PAM and CLARA."""
