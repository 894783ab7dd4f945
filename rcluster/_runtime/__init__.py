"""How code runs: compilation, vectors, threads, options, progress and warnings."""
