"""With this file, no installed package named `tests` can take the place of `tests.gpu_check`."""
