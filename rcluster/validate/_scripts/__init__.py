"""Validating whole scripts: recording each side, replaying or pairing the calls, reporting."""
