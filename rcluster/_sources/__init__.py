"""Where rows can live: in memory, in files, or on the workers of Dask."""
