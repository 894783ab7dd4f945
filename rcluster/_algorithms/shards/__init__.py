"""Rows wherever they live, as shards that passes can run over."""
