"""All checking and coercion of what users pass in."""
