"""Gaussian mixtures, fitted by EM and chosen by BIC (Fraley and Raftery 2002)."""
