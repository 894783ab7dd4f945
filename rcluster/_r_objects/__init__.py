"""R's objects as plain Python values, which need no R."""
