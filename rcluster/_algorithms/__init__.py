"""The numerics: arrays in, named tuples out, counted from 0, with no pandas or text."""
