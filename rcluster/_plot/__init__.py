"""factoextra's figures; the only package that imports plotnine."""
