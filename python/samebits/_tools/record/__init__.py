"""A record of a run: how it is stored, made and verified."""
