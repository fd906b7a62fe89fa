"""`python -m mock_gpu SCRIPT [ARGUMENT…]` runs a program on the mock."""

import runpy
import sys

from . import plug_in

plug_in()
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
