"""The source of expected values. Nothing here imports samebits."""
