"""make gpu-check: every check that needs a real GPU, with no network, in under eight minutes."""
