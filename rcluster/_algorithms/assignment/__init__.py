"""Finding each row's nearest centre exactly, while skipping most distances by bounds."""
