"""R's formatting and printed layouts, applied to plain values."""
